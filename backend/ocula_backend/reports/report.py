"""What a signature covers: a copy of everything that the signer saw and said."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from ocula_backend.reports.tables import ReportVersion
from ocula_backend.screenings.tables import Case, Screening
from ocula_models.programs.program import Plan


class PatientDetails(BaseModel):
    patient_id: str
    patient_name: str | None
    birth_date: date | None


class SignedEye(BaseModel):
    revision: int
    findings: dict[str, Any]
    labels: dict[str, str]  # the program's answers that follow from the findings
    analysis_id: str | None  # None if the signer did not wait for the model
    model: str | None
    model_seen: bool
    needed_expert: bool


class NextStep(BaseModel):
    action: str
    due_on: date | None
    urgent: bool
    plans: dict[str, Plan]  # for both eyes, imaged or not
    proposed_on: date | None  # what the rules gave, which the signer may change
    date_reason: str = ""


class Report(BaseModel):
    version: int
    signed_by: str
    signed_at: datetime
    read_by_expert: bool
    amendment_reason: str
    hospital: str
    patient: PatientDetails
    captured_at: datetime
    eyes: dict[str, SignedEye]
    next_step: NextStep
    comment: str

    def covers(self, case: Case) -> bool:
        return case.eye in self.eyes and self.eyes[case.eye].revision == case.revision


def versions(session: Session, screenings: Sequence[Screening]) -> dict[str, list[Report]]:
    """By screening id, the oldest first, in one query."""
    query = select(ReportVersion).where(ReportVersion.screening_id.in_([each.id for each in screenings]))
    found = defaultdict(list)
    for row in session.scalars(query.order_by(ReportVersion.version)):
        found[row.screening_id].append(Report.model_validate(row.content))
    return found


def latest(session: Session, screening: Screening) -> Report | None:
    return next(reversed(versions(session, [screening])[screening.id]), None)
