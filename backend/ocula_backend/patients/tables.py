from datetime import date
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from ocula_backend.accounts.access import OfHospital
from ocula_backend.accounts.tables import Hospital
from ocula_backend.core.database import CreatedAt, Immutable, Table
from ocula_backend.patients.identity import Details


class Patient(OfHospital, Table):
    __tablename__ = "patients"
    __table_args__ = (
        UniqueConstraint("hospital_id", "record_key", "issuer"),
        Index(None, "hospital_id", "created_at"),
        Index(None, "hospital_id", "birth_date"),
        Index(None, "hospital_id", "name_key"),
    )

    issuer: Mapped[str] = mapped_column(default="")  # empty for the hospital's own numbers
    record_number: Mapped[str]
    record_key: Mapped[str]
    name: Mapped[str | None]
    name_key: Mapped[str | None]
    birth_date: Mapped[date | None]
    created_at: Mapped[CreatedAt]
    # A merged record stays, so that its number still leads to the patient.
    merged_into_id: Mapped[str | None] = mapped_column(index=True)
    hospital: Mapped[Hospital] = relationship(lazy="joined", innerjoin=True)

    @property
    def details(self) -> Details:
        return Details(patient_id=self.record_number, patient_name=self.name, birth_date=self.birth_date)


class PatientChange(Immutable, Table):
    """The audit trail holds no patient details, so what a record said before is kept here."""

    __tablename__ = "patient_changes"

    id: Mapped[int] = mapped_column(primary_key=True)
    patient_id: Mapped[str] = mapped_column(ForeignKey("patients.id"), index=True)
    made_at: Mapped[CreatedAt]
    made_by: Mapped[str]
    action: Mapped[str]  # "corrected", or "merged" with `before` as the record that joined this one
    before: Mapped[dict[str, Any]]  # Details
    reason: Mapped[str]
