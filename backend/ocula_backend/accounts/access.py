"""Who is acting, and the one function that limits every query for patient data."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from sqlalchemy import ColumnElement, ForeignKey, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from ocula_backend.accounts.tables import Role
from ocula_backend.core import audit
from ocula_backend.core.database import Id
from ocula_backend.core.errors import ForbiddenError, NotFoundError


class Permission(StrEnum):
    """Each value completes "Your role does not let you ..."."""

    VIEW = "see patients"
    UPLOAD = "add patients and photographs"
    SORT = "assign photographs to an eye or move their region"
    IDENTIFY = "decide whose photographs these are"
    SIGN = "sign reports"
    REVIEW = "read as an expert"
    ADMINISTER = "administer this hospital"


PERMISSIONS = {
    Role.PHOTOGRAPHER: {Permission.VIEW, Permission.UPLOAD, Permission.SORT},
    Role.CLINICIAN: {
        Permission.VIEW,
        Permission.UPLOAD,
        Permission.SORT,
        Permission.IDENTIFY,
        Permission.SIGN,
    },
    Role.EXPERT: {Permission.VIEW, Permission.SORT, Permission.SIGN, Permission.REVIEW},
    Role.ADMINISTRATOR: {Permission.ADMINISTER},
}


class OfHospital:
    """A row of patient data. Its hospital never changes."""

    id: Mapped[Id]
    hospital_id: Mapped[str] = mapped_column(ForeignKey("hospitals.id"))


Row = TypeVar("Row", bound=OfHospital)


@dataclass(frozen=True)
class Principal:
    actor: str  # as the audit trail names them
    name: str
    user_id: str | None  # None for a system's token
    roles: Mapping[str, frozenset[Role]]  # by hospital id

    def hospitals(self, permission: Permission) -> list[str]:
        return [
            id_ for id_, roles in self.roles.items() if any(permission in PERMISSIONS[role] for role in roles)
        ]

    def may(self, permission: Permission, hospital_id: str | None = None) -> bool:
        """In that hospital, or without one, in any."""
        hospitals = self.hospitals(permission)
        return hospital_id in hospitals if hospital_id else bool(hospitals)

    def require(self, permission: Permission, hospital_id: str | None = None) -> None:
        if not self.may(permission, hospital_id):
            raise ForbiddenError(f"Your role does not let you {permission}.")

    def record(self, session: Session, action: str, row: OfHospital, **details: object) -> None:
        audit.record(
            session, actor=self.actor, action=action, subject=row.id, hospital_id=row.hospital_id, **details
        )


def scope(
    principal: Principal, table: type[OfHospital], permission: Permission = Permission.VIEW
) -> ColumnElement[bool]:
    return table.hospital_id.in_(principal.hospitals(permission))


def fetch(
    session: Session, principal: Principal, table: type[Row], row_id: str, *, to: Permission = Permission.VIEW
) -> Row:
    """Another hospital's row does not exist. One that is fetched in order to act on it is locked."""
    query = select(table).where(table.id == row_id, scope(principal, table))
    row = (
        session.scalar(query if to is Permission.VIEW else query.with_for_update(of=table))
        if row_id.isalnum()
        else None
    )
    if row is None:
        raise NotFoundError(f"There is no such {table.__name__.lower()}.")
    principal.require(to, row.hospital_id)
    return row
