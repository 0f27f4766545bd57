"""Join a screening to what is already known of its patient."""

from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal
from ocula_backend.core.errors import InvalidError
from ocula_backend.patients.tables import Patient
from ocula_backend.reports.next_step import captured_on
from ocula_backend.reports.report import Report, versions
from ocula_backend.screenings.lists import of_patient
from ocula_backend.screenings.tables import Screening
from ocula_models.programs import get_program
from ocula_models.programs.program import IntakeQuestion


def join_history(session: Session, principal: Principal, screening: Screening, patient: Patient) -> None:
    """A treatment that an earlier visit recorded still holds when nobody ticks its box again."""
    if patient.birth_date and captured_on(screening) < patient.birth_date:
        raise InvalidError("captured_at: The photographs would have been taken before the patient was born.")
    earlier = [
        each for each in of_patient(session, principal=principal, patient=patient) if not each.held_reason
    ]
    reports = versions(session, earlier)
    screening.intake = [
        question.name
        for question in get_program(screening.program).intake
        if question.name in screening.intake
        or any(_lasts(question, each, reports[each.id]) for each in earlier)
    ]


def _lasts(question: IntakeQuestion, screening: Screening, reports: list[Report]) -> bool:
    """The signer's word outweighs the photographer's, so a box ticked by mistake is not for ever."""
    if question.recorded_as is None:
        return False
    if not (reports and reports[-1].eyes):
        return question.name in screening.intake
    return any(
        eye.findings.get(question.recorded_as) not in (None, "none") for eye in reports[-1].eyes.values()
    )
