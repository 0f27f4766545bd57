"""Find and add patients. A record number identifies one; a name never does."""

import re

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal, scope
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core import clock
from ocula_backend.core.errors import ConflictError, InvalidError
from ocula_backend.core.text import Day, Line, match_key
from ocula_backend.patients.tables import Patient

MOST_FOUND = 50


class Identity(BaseModel):
    patient_id: Line  # the hospital's record number
    patient_name: Line | None = None
    birth_date: Day | None = None


def find_patient(
    session: Session, *, principal: Principal, hospital: Hospital, record_number: str
) -> Patient | None:
    same = (
        Patient.hospital_id == hospital.id,
        Patient.issuer == "",
        Patient.record_key == match_key(record_number),
    )
    return session.scalar(select(Patient).where(scope(principal, Patient), *same))


def add_patient(session: Session, *, principal: Principal, hospital: Hospital, identity: Identity) -> Patient:
    if find_patient(session, principal=principal, hospital=hospital, record_number=identity.patient_id):
        raise ConflictError(f"A patient already has the record number {identity.patient_id}.")
    patient = Patient(
        hospital=hospital, record_number=identity.patient_id, record_key=match_key(identity.patient_id)
    )
    complete(patient, identity)
    session.add(patient)
    session.flush()
    principal.record(session, "patient.added", patient)
    return patient


def complete(patient: Patient, identity: Identity) -> None:
    """Fill in what the record lacks. What it has is never overwritten."""
    if identity.birth_date and identity.birth_date > patient.hospital.date_of(clock.now()):
        raise InvalidError("birth_date: The date of birth is in the future.")
    patient.birth_date = patient.birth_date or identity.birth_date
    if identity.patient_name and not patient.name:
        patient.name, patient.name_key = identity.patient_name, match_key(identity.patient_name)


def disagreement(patient: Patient, identity: Identity) -> str | None:
    """How an upload's details contradict the record, if they do."""
    differences = []
    if (
        identity.patient_name
        and patient.name
        and _name_parts(identity.patient_name) != _name_parts(patient.name)
    ):
        differences.append(f"the name {identity.patient_name}")
    if identity.birth_date and patient.birth_date and identity.birth_date != patient.birth_date:
        differences.append(f"the date of birth {identity.birth_date}")
    return f"The upload gave {' and '.join(differences)}, unlike this record." if differences else None


def search_patients(session: Session, *, principal: Principal, text: str) -> list[Patient]:
    """By part of a record number or of a name, the newest first."""
    query = select(Patient).where(scope(principal, Patient))
    for part in map(match_key, text.split()[:8]):
        query = query.where(
            Patient.record_key.contains(part, autoescape=True)
            | Patient.name_key.contains(part, autoescape=True)
        )
    exact_first = [(Patient.record_key == match_key(text)).desc()] if text else []
    return list(session.scalars(query.order_by(*exact_first, Patient.created_at.desc()).limit(MOST_FOUND)))


def _name_parts(name: str) -> list[str]:
    """In any order, since systems write "Rao, Asha" and "Asha Rao"."""
    return sorted(match_key(part) for part in re.split(r"[\s,^.]+", name) if part)
