"""An eye's case: start its analysis when it changes, and say what the model made of it."""

from sqlalchemy.orm import Session

from ocula_backend.core import jobs
from ocula_backend.core.database import new_id
from ocula_backend.screenings.tables import Case, Screening
from ocula_models.imaging.sides import EYES, Eye
from ocula_models.programs import get_program
from ocula_models.runtime.referral import UNDER_BOTH_EYES, refer
from ocula_models.runtime.results import CaseResult

ANALYSE = "analyse"
PREVIEW = "preview"
SIGNED_OTHERWISE = "The eye looks normal, but a person signed it as diseased before its photographs changed."
CIRCLE_MOVED = "The eye looks normal, but within a circle that a person placed."


def revise(session: Session, screening: Screening, eye: Eye, *, signed_diseased: bool = False) -> None:
    case = next((case for case in screening.cases if case.eye == eye), None)
    if case is None:
        case = Case(id=new_id(), eye=eye, revision=0, analyses=[])
        screening.cases.append(case)
    case.revision += 1
    case.signed_diseased = signed_diseased
    jobs.enqueue(session, kind=ANALYSE, subject=case.id, key=f"{ANALYSE}:{case.id}:{case.revision}")


def model_results(screening: Screening) -> dict[Eye, CaseResult]:
    """For each finished eye. Referral depends on the rest of the visit, so it is no part of an analysis."""
    finished = [(case, case.analysis.assessment) for case in screening.imaged if case.analysis]
    unread = len(screening.unassigned) + len(screening.rejected)
    unread += sum(assessment.unread for _, assessment in finished)
    right, left = (
        {(each.sha256, each.frame or 0) for each in screening.photographs_of(eye) if each.media_type}
        for eye in EYES
    )
    return {
        case.eye: refer(
            get_program(screening.program),
            assessment,
            eye=case.eye,
            unread_photographs=unread,
            intake=screening.intake,
            doubts=[UNDER_BOTH_EYES] * bool(right & left)
            + [SIGNED_OTHERWISE] * case.signed_diseased
            + [CIRCLE_MOVED] * any(each.region for each in screening.photographs_of(case.eye)),
        )
        for case, assessment in finished
    }
