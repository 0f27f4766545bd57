"""The routes under /api/v1/patients. A record number goes in the body, since addresses end up in logs."""

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal
from ocula_backend.accounts.hospitals import uploading_hospital
from ocula_backend.api.context import Caller, ThisSite
from ocula_backend.core.errors import parse
from ocula_backend.core.text import Line
from ocula_backend.patients.identity import Details
from ocula_backend.patients.registry import known_patient
from ocula_backend.patients.tables import Patient
from ocula_backend.workflows.records import Correction, correct_patient, merge_patient

router = APIRouter(prefix="/api/v1/patients")


class Change(BaseModel):
    model_config = ConfigDict(extra="forbid")

    patient_id: Line
    reason: Line


class NewDetails(Details):
    model_config = ConfigDict(extra="forbid")


class Corrected(Change):
    to: NewDetails  # what is left out stays as it is; null clears a name or a date


class Merged(Change):
    into: Line


@router.post("/corrections")
def correct(change: Corrected, site: ThisSite, caller: Caller) -> Details:
    with site.db.write() as session:
        patient = _named(session, caller, change)
        values = dict(patient.details) | change.to.model_dump(exclude_unset=True) | {"reason": change.reason}
        return correct_patient(
            session, principal=caller, patient_id=patient.id, correction=parse(Correction, values)
        ).details


@router.post("/merges")
def merge(change: Merged, site: ThisSite, caller: Caller) -> Details:
    with site.db.write() as session:
        patient = _named(session, caller, change)
        return merge_patient(
            session, principal=caller, patient_id=patient.id, into=change.into, reason=change.reason
        ).details


def _named(session: Session, caller: Principal, change: Change) -> Patient:
    hospital = uploading_hospital(session, caller, None)
    return known_patient(session, principal=caller, hospital=hospital, record_number=change.patient_id)
