"""Corrections that only a person can make: which eye, where in the photograph, when, and which patient."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Permission, Principal, fetch
from ocula_backend.core.errors import ConflictError, InvalidError, NotFoundError
from ocula_backend.core.text import Line, Moment
from ocula_backend.patients.registry import known_patient
from ocula_backend.reports.report import latest
from ocula_backend.screenings.capture import check_born_by_then, set_capture_time
from ocula_backend.screenings.tables import Photograph, Screening
from ocula_backend.workflows.history import join_history
from ocula_backend.workflows.identify import is_of
from ocula_backend.workflows.state import analyse_again
from ocula_models.programs import get_program

Side = Literal["right", "left", "neither"]
SET_ASIDE = "Set aside by a person, as showing neither eye."


class Release(BaseModel):
    patient_id: Line


class CaptureTime(BaseModel):
    captured_at: Moment


class Region(BaseModel):
    """A circle, in pixels of the upright original."""

    model_config = ConfigDict(allow_inf_nan=False)

    x: float
    y: float
    radius: float


class Placement(BaseModel):
    photograph: str
    region: Region | None  # None returns to the model's own


def radius_limits(photograph: Photograph) -> tuple[int, int]:
    longer = max(photograph.width or 0, photograph.height or 0)
    return max(1, longer // 50), longer * 3 // 4


def assign_eye(
    session: Session, *, principal: Principal, screening_id: str, photograph_ids: Collection[str], side: Side
) -> Screening:
    """Both the eye that a photograph leaves and the one that it joins are analysed again."""
    screening = _fetch_to_change(session, principal, screening_id)
    chosen = [each for each in screening.photographs if each.id in photograph_ids]
    if len(chosen) < len(set(photograph_ids)):
        raise NotFoundError("This screening has no such photograph.")
    eye = None if side == "neither" else side
    changed = set()
    for photograph in chosen:
        unreadable = photograph.problem not in (None, SET_ASIDE)
        if unreadable and eye:
            raise InvalidError(f"{photograph.name}: {photograph.problem}")
        changed |= {photograph.eye, eye} if photograph.eye != eye else set()
        principal.record(session, "photograph.assigned", photograph, before=photograph.eye, after=side)
        photograph.eye = eye
        if not unreadable:
            photograph.problem = None if eye else SET_ASIDE
    analyse_again(session, screening, changed)
    return screening


def place_region(
    session: Session, *, principal: Principal, screening_id: str, placement: Placement
) -> Screening:
    """Analyse a photograph's eye again, with the lens or the cornea where a person says that it is."""
    screening = _fetch_to_change(session, principal, screening_id)
    photograph = next((each for each in screening.photographs if each.id == placement.photograph), None)
    if photograph is None:
        raise NotFoundError("This screening has no such photograph.")
    if get_program(screening.program).is_fundus:
        raise InvalidError("region: A fundus photograph's field cannot be moved.")
    if not (photograph.eye and photograph.width and photograph.height) or photograph.problem:
        raise ConflictError(f"{photograph.name} has not been analysed under an eye, so it has no region yet.")
    if region := placement.region:
        least, most = radius_limits(photograph)
        if not (0 <= region.x <= photograph.width and 0 <= region.y <= photograph.height):
            raise InvalidError(
                f"region: The centre must lie within {photograph.width} by {photograph.height} pixels."
            )
        if not least <= region.radius <= most:
            raise InvalidError(f"region: The radius must be from {least} to {most} pixels.")
    placed = region.model_dump() if region else None
    if placed != photograph.region:
        principal.record(
            session, "photograph.region-placed", photograph, before=photograph.region, after=placed
        )
        photograph.region = placed
        analyse_again(session, screening, {photograph.eye})
    return screening


def _fetch_to_change(session: Session, principal: Principal, screening_id: str) -> Screening:
    screening = fetch(session, principal, Screening, screening_id, to=Permission.SORT)
    if latest(session, screening):  # the change unsettles a signed report
        principal.require(Permission.SIGN, screening.hospital_id)
    return screening


def settle_patient(
    session: Session, *, principal: Principal, screening_id: str, record_number: str
) -> Screening:
    """Give a screening to the patient whom a clinician names. That releases a held one."""
    screening = fetch(session, principal, Screening, screening_id, to=Permission.IDENTIFY)
    patient = known_patient(
        session, principal=principal, hospital=screening.hospital, record_number=record_number
    )
    if patient is screening.patient and not screening.held_reason:
        raise ConflictError("This screening is not held, and is already that patient's.")
    if patient is not screening.patient and latest(session, screening):
        raise ConflictError("A signed report cannot move to another patient.")
    principal.record(session, "screening.released", screening, before=screening.patient_id, after=patient.id)
    join_history(session, principal, screening, patient)
    moved = patient is not screening.patient
    screening.patient, screening.held_reason = patient, None
    numbered = [each for each in screening.photographs if each.named.patient_id and not each.problem]
    strays = [each.id for each in numbered if not is_of(session, principal, each.named, patient)]
    if 0 < len(strays) < len(numbered):  # if all of them differ, the number was mistyped at the camera
        assign_eye(
            session, principal=principal, screening_id=screening.id, photograph_ids=strays, side="neither"
        )
    # New revisions, so that a signature begun for the other patient is refused.
    analyse_again(session, screening, screening.revisions.keys() if moved else ())
    return screening


def correct_capture_time(
    session: Session, *, principal: Principal, screening_id: str, captured_at: datetime
) -> Screening:
    """Deadlines count from the day, so another one unsettles a report that was signed or begun."""
    screening = _fetch_to_change(session, principal, screening_id)
    before, day = screening.captured_at, screening.captured_on
    set_capture_time(screening, captured_at)
    if screening.patient and not screening.held_reason:
        check_born_by_then(screening, screening.patient)
    principal.record(session, "screening.redated", screening, before=before.isoformat())
    analyse_again(session, screening, screening.revisions.keys() if screening.captured_on != day else ())
    return screening
