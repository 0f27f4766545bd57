"""Join a screening to what is already known of its patient."""

from sqlalchemy import select
from sqlalchemy.orm import Session, lazyload

from ocula_backend.accounts.access import Principal, scope
from ocula_backend.patients.tables import Patient
from ocula_backend.reports.report import Report, versions
from ocula_backend.screenings.capture import check_born_by_then
from ocula_backend.screenings.tables import Screening
from ocula_models.programs import get_program
from ocula_models.programs.program import IntakeQuestion


def join_history(session: Session, principal: Principal, screening: Screening, patient: Patient) -> None:
    """A treatment that an earlier visit recorded still holds when nobody ticks its box again."""
    check_born_by_then(screening, patient)
    query = select(Screening).where(
        scope(principal, Screening), Screening.patient_id == patient.id, Screening.held_reason.is_(None)
    )
    # An upload holds the write lock here, and needs none of the earlier photographs or analyses.
    earlier = session.scalars(query.options(lazyload("*"))).all()
    reports = versions(session, earlier)
    screening.intake = [
        question.name
        for question in get_program(screening.program).intake
        if question.name in screening.intake
        or any(_lasts(question, each, reports[each.id]) for each in earlier)
    ]


def _lasts(question: IntakeQuestion, screening: Screening, reports: list[Report]) -> bool:
    """The signer's word outweighs the photographer's, so a box ticked by mistake is not for ever."""
    if not question.lasts:
        return False
    if not (reports and reports[-1].eyes):
        return question.name in screening.intake
    return any(
        eye.findings.get(question.recorded_as) not in (None, "none") for eye in reports[-1].eyes.values()
    )
