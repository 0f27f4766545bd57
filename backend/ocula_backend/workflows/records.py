"""Correct a patient's record, or merge two. What each said before is kept."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Permission, Principal, fetch, scope
from ocula_backend.core.errors import ConflictError, InvalidError
from ocula_backend.core.text import Line, match_key
from ocula_backend.patients.identity import Details, Identity
from ocula_backend.patients.registry import complete, find_patient, known_patient
from ocula_backend.patients.tables import Patient, PatientChange
from ocula_backend.screenings.capture import check_born_by_then
from ocula_backend.screenings.tables import Screening
from ocula_backend.workflows.history import join_history
from ocula_backend.workflows.state import analyse_again, refresh
from ocula_models.programs import get_program
from ocula_models.programs.forms import AGE


class Correction(Identity):
    """The whole record as it should be."""

    reason: Line


def correct_patient(
    session: Session, *, principal: Principal, patient_id: str, correction: Correction
) -> Patient:
    patient = _fetch_unmerged(session, principal, patient_id)
    holder = find_patient(
        session, principal=principal, hospital=patient.hospital, record_number=correction.patient_id
    )
    if holder and match_key(correction.patient_id) != patient.record_key:
        if holder is patient:
            raise ConflictError(
                f"{correction.patient_id} is a merged record's number, and already leads here."
            )
        raise ConflictError(
            f"The record number {correction.patient_id} is taken. If it is the same patient, merge the two."
        )
    before = patient.details
    patient.record_number, patient.record_key = correction.patient_id, match_key(correction.patient_id)
    patient.name = patient.name_key = patient.birth_date = None
    complete(patient, correction)
    if patient.details != before:
        _rejoin(session, principal, patient, aged=patient.birth_date != before.birth_date)
        _note(session, principal, patient, "corrected", before, correction.reason)
    return patient


def merge_patient(
    session: Session, *, principal: Principal, patient_id: str, into: str, reason: str
) -> Patient:
    """The record that remains. The other's screenings move to it, and the other's number leads to it."""
    merged = _fetch_unmerged(session, principal, patient_id)
    kept = known_patient(
        session, principal=principal, hospital=merged.hospital, record_number=into, field="into"
    )
    if kept is merged:
        raise InvalidError("into: That is this very record.")
    if merged.birth_date and kept.birth_date and merged.birth_date != kept.birth_date:
        raise ConflictError(
            f"The dates of birth differ: {merged.birth_date} and {kept.birth_date}. "
            "If it is one patient, correct the wrong date first."
        )
    complete(kept, merged.details)
    moved = update(Screening).where(Screening.patient_id == merged.id).values(patient_id=kept.id)
    screenings = list(session.scalars(moved.returning(Screening.id)))
    for earlier in (Patient.id == merged.id, Patient.merged_into_id == merged.id):
        session.execute(update(Patient).where(earlier).values(merged_into_id=kept.id))
    _rejoin(session, principal, kept, aged=False)
    _note(session, principal, kept, "merged", merged.details, reason, record=merged.id, screenings=screenings)
    return kept


def _fetch_unmerged(session: Session, principal: Principal, patient_id: str) -> Patient:
    patient = fetch(session, principal, Patient, patient_id, to=Permission.IDENTIFY)
    if patient.merged_into_id:
        raise ConflictError("This record has been merged into another.")
    return patient


def _rejoin(session: Session, principal: Principal, patient: Patient, *, aged: bool) -> None:
    """Each visit must fit the record as it is now, and an unsigned one learns of its treatments."""
    query = select(Screening).where(scope(principal, Screening), Screening.patient_id == patient.id)
    for screening in session.scalars(
        query.order_by(Screening.captured_at).with_for_update(of=Screening)
    ).all():
        if screening.held_reason:
            continue
        if screening.awaits_signature:
            join_history(session, principal, screening, patient)
            refresh(session, screening)
        else:
            check_born_by_then(screening, patient)
        if aged and AGE in get_program(screening.program).form.model_fields:  # its deadline follows the age
            analyse_again(session, screening, screening.revisions.keys())


def _note(
    session: Session,
    principal: Principal,
    patient: Patient,
    action: str,
    before: Details,
    reason: str,
    **ids: object,
) -> None:
    session.add(
        PatientChange(
            patient_id=patient.id,
            made_by=principal.name,
            action=action,
            before=before.model_dump(mode="json"),
            reason=reason,
        )
    )
    principal.record(session, f"patient.{action}", patient, **ids)
