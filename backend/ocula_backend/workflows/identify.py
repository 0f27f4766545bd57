"""Decide whose photographs arrived, or why a person must."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal, scope
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core import clock
from ocula_backend.core.errors import invalid_fields
from ocula_backend.core.text import match_key
from ocula_backend.patients.identity import Details, Identity
from ocula_backend.patients.registry import add_patient, complete, find_patient
from ocula_backend.patients.tables import Patient
from ocula_backend.screenings.tables import Photograph, Screening
from ocula_backend.screenings.uploads import Arrival

MOST_NAMED = 3


def identify(
    session: Session, principal: Principal, hospital: Hospital, given: Details, arrival: Arrival
) -> tuple[Patient | None, str | None]:
    """The patient, who is added if unknown, and the reason to hold the screening, if there is one."""
    in_files = [Details.in_file(each) for each in arrival.patients]
    numbers = {match_key(each.patient_id): each.patient_id for each in in_files if each.patient_id}
    if not (given.patient_id or numbers):
        raise invalid_fields([{"loc": ["patient_id"], "type": "missing"}])
    if not given.patient_id and len(numbers) > 1:
        return None, f"The files name several patients: records {_some(list(numbers.values()))}."
    identity = Identity(**dict(given) | {"patient_id": given.patient_id or next(iter(numbers.values()))})
    patient = find_patient(
        session, principal=principal, hospital=hospital, record_number=identity.patient_id, lock=True
    ) or add_patient(session, principal=principal, hospital=hospital, identity=identity)
    return patient, check_identity(session, principal, patient, given, arrival)


def check_identity(
    session: Session, principal: Principal, patient: Patient, given: Details, arrival: Arrival
) -> str | None:
    """The reason to hold, if there is one. If not, the record gains the details that it lacked."""
    known, reasons = patient.details, []
    if differences := known.contradicted_by(given):
        reasons.append(f"The upload gave {' and '.join(differences)}, unlike this record.")
    known = known.filled_from(given)
    in_files: list[str] = []
    said = known  # also by files without a number, which teach the record nothing: anonymisers leave names
    for named in map(Details.in_file, arrival.patients):
        in_files += said.contradicted_by(named)
        said = said.filled_from(named)
        if named.birth_date and named.birth_date > patient.hospital.date_of(clock.now()):
            in_files.append(f"the date of birth {named.birth_date}")
        if is_of(session, principal, named, patient):
            known = known.filled_from(named)
        elif named.patient_id:
            in_files.append(f"the record number {named.patient_id}")
    if len({each.issuer for each in arrival.patients} - {None}) > 1:
        in_files.append("record numbers of different issuers")
    if in_files:
        reasons.append(f"The files give {_some(in_files)}, unlike this record.")
    reasons += _owned_by_others(session, principal, patient, arrival.photographs)
    if not reasons:
        complete(patient, known)
    return " ".join(reasons) or None


def is_of(session: Session, principal: Principal, named: Details, patient: Patient) -> bool:
    """Whether its record number leads to the patient."""
    number, hospital = named.patient_id, patient.hospital
    return bool(
        number
        and patient is find_patient(session, principal=principal, hospital=hospital, record_number=number)
    )


def _owned_by_others(
    session: Session, principal: Principal, patient: Patient, photographs: Sequence[Photograph]
) -> list[str]:
    names = {each.sha256: each.name for each in photographs if each.media_type}
    query = (
        select(Photograph.sha256, Patient.record_number)
        .join(Screening, Screening.id == Photograph.screening_id)
        .join(Patient, Patient.id == Screening.patient_id)
        .where(
            scope(principal, Photograph),
            Photograph.sha256.in_(names),
            Photograph.problem.is_(None),
            Patient.hospital_id == patient.hospital_id,
            Patient.id != patient.id,
            Screening.held_reason.is_(None),
        )
    )
    return [
        f"{names[sha256]} is already in a screening of record {record_number}."
        for sha256, record_number in session.execute(query.limit(1))
    ]


def _some(items: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(items))
    return " and ".join(distinct[:MOST_NAMED]) + (" and more" if len(distinct) > MOST_NAMED else "")
