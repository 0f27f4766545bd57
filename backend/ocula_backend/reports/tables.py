from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from ocula_backend.core.database import CreatedAt, Id, Immutable, Table


class Reading(Table):
    """One person's findings for one eye."""

    __tablename__ = "readings"

    id: Mapped[Id]
    case_id: Mapped[str] = mapped_column(ForeignKey("cases.id"), index=True)
    revision: Mapped[int]
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    as_expert: Mapped[bool]
    committed: Mapped[bool]
    findings: Mapped[dict[str, Any]]  # validated by the program's form
    finding: Mapped[str | None]  # None if the findings leave it open
    created_at: Mapped[CreatedAt]


class ReportVersion(Immutable, Table):
    __tablename__ = "report_versions"
    __table_args__ = (UniqueConstraint("screening_id", "version"),)

    id: Mapped[Id]
    screening_id: Mapped[str] = mapped_column(ForeignKey("screenings.id"))
    version: Mapped[int]
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    content: Mapped[dict[str, Any]]  # a Report
