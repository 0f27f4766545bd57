"""Find and add patients. A record number identifies one; a name never does."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal, scope
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core import clock
from ocula_backend.core.errors import ConflictError, InvalidError
from ocula_backend.core.text import match_key
from ocula_backend.patients.identity import Details, Identity
from ocula_backend.patients.tables import Patient, PatientChange

MOST_FOUND = 50


def find_patient(
    session: Session, *, principal: Principal, hospital: Hospital, record_number: str, lock: bool = False
) -> Patient | None:
    """A merged record's number gives the record that remains. With `lock`, no merge can come between."""
    query = select(Patient).where(scope(principal, Patient), Patient.hospital_id == hospital.id)
    query = query.with_for_update(of=Patient).execution_options(populate_existing=True) if lock else query
    patient = session.scalar(
        query.where(Patient.issuer == "", Patient.record_key == match_key(record_number))
    )
    while patient and patient.merged_into_id:
        patient = session.scalar(query.where(Patient.id == patient.merged_into_id))
    return patient


def known_patient(
    session: Session,
    *,
    principal: Principal,
    hospital: Hospital,
    record_number: str,
    field: str = "patient_id",
) -> Patient:
    """Locked, for a change. `field` is what an error names."""
    patient = find_patient(
        session, principal=principal, hospital=hospital, record_number=record_number, lock=True
    )
    if patient is None:
        raise InvalidError(
            f"{field}: No patient has the record number {record_number}. Add the patient first."
        )
    return patient


def changes_of(session: Session, patient: Patient) -> list[PatientChange]:
    """The newest first, with those of the records that were merged into it."""
    records = select(Patient.id).where((Patient.id == patient.id) | (Patient.merged_into_id == patient.id))
    query = select(PatientChange).where(PatientChange.patient_id.in_(records))
    return list(session.scalars(query.order_by(PatientChange.id.desc())))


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


def complete(patient: Patient, identity: Details) -> None:
    """Fill in what the record lacks. What it has is never overwritten."""
    if identity.birth_date and identity.birth_date > patient.hospital.date_of(clock.now()):
        raise InvalidError("birth_date: The date of birth is in the future.")
    patient.birth_date = patient.birth_date or identity.birth_date
    if identity.patient_name and not patient.name:
        patient.name, patient.name_key = identity.patient_name, match_key(identity.patient_name)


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
