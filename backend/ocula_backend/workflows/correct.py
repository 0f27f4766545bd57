"""Corrections that only a person can make: which eye, and which patient."""

from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Permission, Principal, fetch
from ocula_backend.core.errors import ConflictError, InvalidError, NotFoundError
from ocula_backend.core.text import Line
from ocula_backend.patients.registry import find_patient
from ocula_backend.reports.report import latest
from ocula_backend.screenings.cases import revise
from ocula_backend.screenings.tables import Screening
from ocula_backend.workflows.history import join_history
from ocula_backend.workflows.state import refresh
from ocula_models.imaging.sides import EYES
from ocula_models.programs import get_program
from ocula_models.programs.program import FINDING

Side = Literal["right", "left", "neither"]
SET_ASIDE = "Set aside by a person, as showing neither eye."


class Release(BaseModel):
    patient_id: Line


def assign_eye(
    session: Session, *, principal: Principal, screening_id: str, photograph_ids: Collection[str], side: Side
) -> Screening:
    """Both the eye that a photograph leaves and the one that it joins are analysed again."""
    screening = fetch(session, principal, Screening, screening_id, to=Permission.SORT)
    if report := latest(session, screening):  # the change unsettles a signed report
        principal.require(Permission.SIGN, screening.hospital_id)
    chosen = [each for each in screening.photographs if each.id in photograph_ids]
    if len(chosen) < len(set(photograph_ids)):
        raise NotFoundError("This screening has no such photograph.")
    eye = None if side == "neither" else side
    changed = set()
    for photograph in chosen:
        if photograph.problem not in (None, SET_ASIDE):
            raise InvalidError(f"{photograph.name}: {photograph.problem}")
        changed |= {photograph.eye, eye} if photograph.eye != eye else set()
        principal.record(session, "photograph.assigned", photograph, before=photograph.eye, after=side)
        photograph.eye, photograph.problem = eye, None if eye else SET_ASIDE
    normal = get_program(screening.program).normal
    for each in (each for each in EYES if each in changed):
        signed = report.eyes[each].labels if report and each in report.eyes else {}
        revise(session, screening, each, signed_diseased=signed.get(FINDING, normal) != normal)
    refresh(session, screening)
    return screening


def settle_patient(
    session: Session, *, principal: Principal, screening_id: str, record_number: str
) -> Screening:
    """Release a held screening to the patient whom a clinician names: the same one, or another."""
    screening = fetch(session, principal, Screening, screening_id, to=Permission.IDENTIFY)
    if not screening.held_reason:
        raise ConflictError("This screening is not held.")
    patient = find_patient(
        session, principal=principal, hospital=screening.hospital, record_number=record_number
    )
    if patient is None:
        raise InvalidError(
            f"patient_id: No patient has the record number {record_number}. Add the patient first."
        )
    principal.record(session, "screening.released", screening, before=screening.patient_id, after=patient.id)
    join_history(session, principal, screening, patient)
    screening.patient, screening.held_reason = patient, None
    refresh(session, screening)
    return screening
