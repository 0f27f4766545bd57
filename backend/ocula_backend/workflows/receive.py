"""Take in a visit's files. Every source calls `receive`, or for late ones `add_photographs`."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import AfterValidator
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Permission, Principal, fetch, scope
from ocula_backend.accounts.hospitals import uploading_hospital
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core import jobs
from ocula_backend.core.database import new_id
from ocula_backend.core.errors import InvalidError, RefusalError
from ocula_backend.core.site import Site
from ocula_backend.core.text import Line, Moment
from ocula_backend.patients.identity import Details
from ocula_backend.screenings.capture import set_capture_time
from ocula_backend.screenings.cases import PREVIEW
from ocula_backend.screenings.tables import Photograph, Screening
from ocula_backend.screenings.uploads import Arrival, Upload, check_limits, check_readable, inspect
from ocula_backend.workflows.history import join_history
from ocula_backend.workflows.identify import check_identity, identify
from ocula_backend.workflows.state import analyse_again
from ocula_models.programs import get_program


class Visit(Details):
    """Without a record number, the files must name the patient."""

    program: Annotated[str, AfterValidator(lambda name: get_program(name).name)]
    hospital_id: Line | None = None  # needed only from someone who works in several
    captured_at: Moment | None = None  # without an offset, in the hospital's time zone
    intake: tuple[str, ...] = ()  # the program's intake questions that were answered yes
    idempotency_key: Line | None = None


def receive(site: Site, *, principal: Principal, visit: Visit, uploads: Sequence[Upload]) -> str:
    """The screening's id, once its files are synced and its rows committed."""
    with site.db.read() as session:
        hospital = uploading_hospital(session, principal, visit.hospital_id)
    with inspect(site, uploads, hospital=hospital, screening_id=new_id()) as arrival:
        return _keep(site, arrival, lambda session: _create(session, principal, visit, arrival))


def add_photographs(
    site: Site, *, principal: Principal, screening_id: str, uploads: Sequence[Upload]
) -> None:
    """Late ones, or retakes. A file that the screening already has is skipped, so a retry adds nothing."""
    with site.db.read() as session:
        hospital = fetch(session, principal, Screening, screening_id).hospital
    principal.require(Permission.UPLOAD, hospital.id)

    def add(session: Session) -> Screening:
        screening = fetch(session, principal, Screening, screening_id, to=Permission.UPLOAD)
        had = {(each.sha256, each.name) for each in screening.photographs}
        waiting = {(each.sha256, each.name): each for each in screening.unassigned}
        sided = []  # sent again, now with the side that they lacked
        for each in arrival.photographs:
            if each.eye and (earlier := waiting.pop((each.sha256, each.name), None)):
                earlier.eye = each.eye
                sided.append(earlier)
        late = [each for each in arrival.photographs if (each.sha256, each.name) not in had]
        together = [*screening.photographs, *late]
        check_limits(site.settings, files=len(together), size=sum(each.size for each in together))
        if late and screening.patient:
            fresh = Arrival(late, patients=arrival.patients)
            reason = check_identity(session, principal, screening.patient, Details(), fresh)
            screening.held_reason = " ".join(filter(None, (screening.held_reason, reason))) or None
        for photograph in late:
            photograph.position = len(screening.photographs)
            screening.photographs.append(photograph)
        _start(session, screening, [*late, *sided])
        principal.record(
            session, "screening.added-to", screening, files=len(late), sided=[each.id for each in sided]
        )
        return screening

    with inspect(site, uploads, hospital=hospital, screening_id=screening_id) as arrival:
        _keep(site, arrival, add)


def _keep(site: Site, arrival: Arrival, store: Callable[[Session], Screening]) -> str:
    """Files first, then rows; files that no row came to name are discarded."""

    def commit() -> Screening:
        with site.db.write() as session:
            return store(session)

    check_readable(arrival)
    try:
        site.storage.put(arrival.files)
        try:
            screening = commit()
        except IntegrityError:  # another upload made the same patient or used the same key; now it is found
            screening = commit()
    except RefusalError:  # after any other error the commit may have gone through, so the files stay
        site.storage.discard(list(arrival.files))
        raise
    site.storage.discard(list(arrival.files.keys() - {each.original_key for each in screening.photographs}))
    return screening.id


def _create(session: Session, principal: Principal, visit: Visit, arrival: Arrival) -> Screening:
    photographs = arrival.photographs
    hospital = session.get_one(Hospital, photographs[0].hospital_id)
    fingerprint = _fingerprint(visit, photographs)
    if earlier := _earlier(session, principal, hospital, visit):
        if earlier.fingerprint != fingerprint:
            raise InvalidError("Idempotency-Key: This key was used before, for other content.")
        return earlier
    patient, held_reason = identify(session, principal, hospital, visit, arrival)
    screening = Screening(
        id=photographs[0].screening_id,
        hospital=hospital,
        patient=patient,
        program=visit.program,
        intake=list(visit.intake),
        held_reason=held_reason,
        idempotency_key=visit.idempotency_key,
        fingerprint=fingerprint,
        photographs=photographs,
        cases=[],
    )
    set_capture_time(screening, visit.captured_at)
    if patient and not held_reason:
        join_history(session, principal, screening, patient)
    session.add(screening)
    _start(session, screening, photographs)
    principal.record(session, "screening.received", screening, files=len(photographs))
    return screening


def _start(session: Session, screening: Screening, photographs: Sequence[Photograph]) -> None:
    if any(each in screening.unassigned for each in photographs):
        jobs.enqueue(session, kind=PREVIEW, subject=screening.id, key=f"{PREVIEW}:{new_id()}")
    analyse_again(session, screening, {each.eye for each in photographs})


def _earlier(session: Session, principal: Principal, hospital: Hospital, visit: Visit) -> Screening | None:
    if not visit.idempotency_key:
        return None
    same = (Screening.hospital_id == hospital.id, Screening.idempotency_key == visit.idempotency_key)
    return session.scalar(select(Screening).where(scope(principal, Screening), *same))


def _fingerprint(visit: Visit, photographs: Sequence[Photograph]) -> str:
    files = sorted((each.sha256, each.name, each.eye or "") for each in photographs)
    return hashlib.sha256(json.dumps([visit.model_dump(mode="json"), files]).encode()).hexdigest()
