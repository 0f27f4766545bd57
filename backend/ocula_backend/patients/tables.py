from datetime import date

from sqlalchemy import Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from ocula_backend.accounts.access import OfHospital
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core.database import CreatedAt, Table


class Patient(OfHospital, Table):
    __tablename__ = "patients"
    __table_args__ = (
        UniqueConstraint("hospital_id", "record_key", "issuer"),
        Index(None, "hospital_id", "created_at"),
    )

    issuer: Mapped[str] = mapped_column(default="")  # empty for the hospital's own numbers
    record_number: Mapped[str]
    record_key: Mapped[str]
    name: Mapped[str | None]
    name_key: Mapped[str | None]
    birth_date: Mapped[date | None]
    created_at: Mapped[CreatedAt]
    hospital: Mapped[Hospital] = relationship(lazy="joined", innerjoin=True)
