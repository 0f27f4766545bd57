from datetime import date, datetime
from enum import StrEnum
from zoneinfo import ZoneInfo

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from ocula_backend.core.database import CreatedAt, Id, Table


class Role(StrEnum):
    """Held within one hospital. The operator's role spans them all, so it is a flag of the user."""

    PHOTOGRAPHER = "photographer"
    CLINICIAN = "clinician"
    EXPERT = "expert"
    ADMINISTRATOR = "administrator"


class Hospital(Table):
    __tablename__ = "hospitals"

    id: Mapped[Id]
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    time_zone: Mapped[str]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def local(self, moment: datetime) -> datetime:
        """A time without an offset is the hospital's."""
        return moment.replace(tzinfo=moment.tzinfo or self.zone)

    def date_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()


class Membership(Table):
    __tablename__ = "memberships"

    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"), primary_key=True)
    hospital_id: Mapped[str] = mapped_column(ForeignKey("hospitals.id"), primary_key=True)
    role: Mapped[str] = mapped_column(primary_key=True)


class User(Table):
    __tablename__ = "users"

    id: Mapped[Id]
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    password_hash: Mapped[str | None]  # None until an invitation is accepted
    operator: Mapped[bool] = mapped_column(default=False)
    disabled: Mapped[bool] = mapped_column(default=False)
    failed_sign_ins: Mapped[int] = mapped_column(default=0)
    locked_until: Mapped[datetime | None]
    memberships: Mapped[list[Membership]] = relationship(lazy="joined")


class Purpose(StrEnum):
    SETUP = "setup"
    INVITATION = "invitation"
    SESSION = "session"
    API = "api"


class Credential(Table):
    """A random secret that its holder presents. Only the hash is kept."""

    __tablename__ = "credentials"

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    purpose: Mapped[str]
    user_id: Mapped[str | None] = mapped_column(ForeignKey("users.id"), index=True)
    hospital_id: Mapped[str | None] = mapped_column(ForeignKey("hospitals.id"))  # an API token's
    created_at: Mapped[CreatedAt]
    expires_at: Mapped[datetime | None]
    user: Mapped[User | None] = relationship(lazy="joined")
