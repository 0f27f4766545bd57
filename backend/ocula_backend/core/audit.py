"""Who did what, and when. Entries hold ids, never patient details."""

from typing import Any

from sqlalchemy import Index, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from ocula_backend.core.database import CreatedAt, Immutable, Table


class AuditEntry(Immutable, Table):
    __tablename__ = "audit"
    __table_args__ = (Index(None, "hospital_id", "id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[CreatedAt]
    hospital_id: Mapped[str | None]
    actor: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str] = mapped_column(index=True)
    details: Mapped[dict[str, Any]]


def record(
    session: Session, *, actor: str, action: str, subject: str, hospital_id: str | None, **details: object
) -> None:
    session.add(
        AuditEntry(actor=actor, action=action, subject=subject, hospital_id=hospital_id, details=details)
    )


def trail(session: Session, *, subject: str | None, last: int) -> list[AuditEntry]:
    """For the operator, across hospitals; the oldest first."""
    query = select(AuditEntry).where(AuditEntry.subject == subject) if subject else select(AuditEntry)
    return list(session.scalars(query.order_by(AuditEntry.id.desc()).limit(last)))[::-1]
