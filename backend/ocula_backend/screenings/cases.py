"""An eye's case: start its analysis when it changes, and say what the model made of it."""

from sqlalchemy.orm import Session

from ocula_backend.core import jobs
from ocula_backend.core.database import new_id
from ocula_backend.screenings.tables import Case, Screening
from ocula_models.imaging.sides import Eye
from ocula_models.programs import get_program
from ocula_models.runtime.referral import refer
from ocula_models.runtime.results import CaseResult

ANALYSE = "analyse"
PREVIEW = "preview"


def revise(session: Session, screening: Screening, eye: Eye) -> None:
    case = next((case for case in screening.cases if case.eye == eye), None)
    if case is None:
        case = Case(id=new_id(), eye=eye, revision=0, analyses=[])
        screening.cases.append(case)
    case.revision += 1
    jobs.enqueue(session, kind=ANALYSE, subject=case.id, key=f"{ANALYSE}:{case.id}:{case.revision}")


def model_results(screening: Screening) -> dict[Eye, CaseResult]:
    """For each finished eye. Referral depends on the rest of the visit, so it is no part of an analysis."""
    assessments = {case.eye: case.analysis.assessment for case in screening.imaged if case.analysis}
    unread = len(screening.unassigned) + len(screening.rejected)
    unread += sum(not image.used for assessment in assessments.values() for image in assessment.images)
    program = get_program(screening.program)
    return {
        eye: refer(program, assessment, eye=eye, unread_photographs=unread, intake=screening.intake)
        for eye, assessment in assessments.items()
    }
