"""Take in a visit's files. Every source of photographs calls `receive`."""

import hashlib
import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal, scope
from ocula_backend.accounts.hospitals import uploading_hospital
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core import clock, jobs
from ocula_backend.core.database import new_id
from ocula_backend.core.errors import InvalidError, RefusalError
from ocula_backend.core.site import Site
from ocula_backend.core.text import Line, Moment
from ocula_backend.patients.registry import Identity, add_patient, complete, disagreement, find_patient
from ocula_backend.screenings.cases import PREVIEW, revise
from ocula_backend.screenings.tables import Photograph, Screening
from ocula_backend.screenings.uploads import Upload, inspect
from ocula_backend.workflows.history import join_history
from ocula_backend.workflows.state import refresh
from ocula_models.imaging.sides import EYES
from ocula_models.programs import get_program

CLOCK_TOLERANCE = timedelta(minutes=10)


class Visit(Identity):
    program: Annotated[str, AfterValidator(lambda name: get_program(name).name)]
    hospital_id: Line | None = None  # needed only from someone who works in several
    captured_at: Moment | None = None  # without an offset, in the hospital's time zone
    intake: tuple[str, ...] = ()  # the program's intake questions that were answered yes
    idempotency_key: Line | None = None


def receive(site: Site, *, principal: Principal, visit: Visit, uploads: Sequence[Upload]) -> str:
    """The screening's id, once its files are synced and its rows committed."""
    with site.db.read() as session:
        hospital = uploading_hospital(session, principal, visit.hospital_id)
    screening_id = new_id()
    photographs = inspect(site, uploads, hospital_id=hospital.id, screening_id=screening_id)
    files = {
        each.original_key: upload.file
        for each, upload in zip(photographs, uploads, strict=True)
        if each.media_type
    }

    def store() -> str:
        with site.db.write() as session:
            return _store(session, principal, visit, photographs)

    try:
        site.storage.put(files)
        try:
            stored = store()
        except IntegrityError:  # another upload made the same patient or used the same key; now it is found
            stored = store()
    except RefusalError:  # after any other error the commit may have gone through, so the files stay
        site.storage.discard(list(files))
        raise
    if stored != screening_id:
        site.storage.discard(list(files))
    return stored


def _store(session: Session, principal: Principal, visit: Visit, photographs: list[Photograph]) -> str:
    hospital = session.get_one(Hospital, photographs[0].hospital_id)
    fingerprint = _fingerprint(visit, photographs)
    if earlier := _earlier(session, principal, hospital, visit):
        if earlier.fingerprint != fingerprint:
            raise InvalidError("Idempotency-Key: This key was used before, for other content.")
        return earlier.id
    patient = find_patient(session, principal=principal, hospital=hospital, record_number=visit.patient_id)
    patient = patient or add_patient(session, principal=principal, hospital=hospital, identity=visit)
    if not (held_reason := disagreement(patient, visit)):
        complete(patient, visit)
    screening = Screening(
        id=photographs[0].screening_id,
        hospital=hospital,
        patient=patient,
        program=visit.program,
        captured_at=_capture_time(visit, hospital),
        intake=list(visit.intake),
        held_reason=held_reason,
        idempotency_key=visit.idempotency_key,
        fingerprint=fingerprint,
        photographs=photographs,
        cases=[],
    )
    if not held_reason:
        join_history(session, principal, screening, patient)
    session.add(screening)
    for eye in EYES:
        if screening.photographs_of(eye):
            revise(session, screening, eye)
    if screening.unassigned:
        jobs.enqueue(session, kind=PREVIEW, subject=screening.id, key=f"{PREVIEW}:{screening.id}")
    refresh(session, screening)
    principal.record(session, "screening.received", screening, files=len(photographs))
    return screening.id


def _earlier(session: Session, principal: Principal, hospital: Hospital, visit: Visit) -> Screening | None:
    if not visit.idempotency_key:
        return None
    same = (Screening.hospital_id == hospital.id, Screening.idempotency_key == visit.idempotency_key)
    return session.scalar(select(Screening).where(scope(principal, Screening), *same))


def _fingerprint(visit: Visit, photographs: Sequence[Photograph]) -> str:
    files = sorted((each.sha256, each.name, each.eye or "") for each in photographs)
    return hashlib.sha256(json.dumps([visit.model_dump(mode="json"), files]).encode()).hexdigest()


def _capture_time(visit: Visit, hospital: Hospital) -> datetime:
    if visit.captured_at is None:
        return clock.now()
    captured_at = visit.captured_at.replace(tzinfo=visit.captured_at.tzinfo or hospital.zone)
    if captured_at > clock.now() + CLOCK_TOLERANCE:
        raise InvalidError(
            f"captured_at: The time is in the future. The hospital's time zone is {hospital.time_zone}."
        )
    return captured_at
