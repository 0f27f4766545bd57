"""Add and find hospitals."""

from collections.abc import Collection
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Permission, Principal
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core import audit
from ocula_backend.core.errors import ConflictError, InvalidError, NotFoundError
from ocula_backend.core.text import Line, match_key


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError(f"{name!r} is not a time zone. Give one such as Asia/Kolkata.")
    return name


class NewHospital(BaseModel):
    hospital: Line
    time_zone: Annotated[Line, AfterValidator(_known_zone)] = "UTC"


def find_hospital(session: Session, name: str) -> Hospital | None:
    return session.scalar(select(Hospital).where(Hospital.name_key == match_key(name)))


def get_hospital(session: Session, name: str) -> Hospital:
    if hospital := find_hospital(session, name):
        return hospital
    raise NotFoundError(f"There is no hospital named {name!r}. Add it with: ocula hospitals add NAME")


def add_hospital(session: Session, *, new: NewHospital, actor: str) -> Hospital:
    if find_hospital(session, new.hospital):
        raise ConflictError(f"There is already a hospital named {new.hospital!r}.")
    hospital = Hospital(name=new.hospital, name_key=match_key(new.hospital), time_zone=new.time_zone)
    session.add(hospital)
    session.flush()
    audit.record(session, actor=actor, action="hospital.added", subject=hospital.id, hospital_id=hospital.id)
    return hospital


def list_hospitals(session: Session, ids: Collection[str]) -> list[Hospital]:
    return list(session.scalars(select(Hospital).where(Hospital.id.in_(ids)).order_by(Hospital.name)))


def uploading_hospital(session: Session, principal: Principal, hospital_id: str | None) -> Hospital:
    """The one that was named, or the only one in which the principal adds patients."""
    principal.require(Permission.UPLOAD, hospital_id)
    choices = [hospital_id] if hospital_id else principal.hospitals(Permission.UPLOAD)
    if len(choices) > 1:
        raise InvalidError("Choose the patient's hospital.")
    return session.get_one(Hospital, choices[0])
