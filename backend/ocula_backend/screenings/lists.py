"""Lists of screenings."""

from sqlalchemy import and_, func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from ocula_backend.accounts.access import Permission, Principal, scope
from ocula_backend.core.errors import InvalidError
from ocula_backend.core.text import match_key, storable
from ocula_backend.patients.tables import Patient
from ocula_backend.screenings.tables import Screening

PAGE = 50
QUEUES: dict[str, tuple[InstrumentedAttribute[bool], Permission]] = {
    "worklist": (Screening.awaits_signature, Permission.VIEW),
    "experts": (Screening.awaits_expert, Permission.REVIEW),
}


def waiting(session: Session, *, principal: Principal, queue: str, page: int) -> tuple[list[Screening], int]:
    """One page, the most urgent and then the oldest first, and how many there are in all."""
    flag, permission = QUEUES[queue]
    conditions = (scope(principal, Screening, permission), flag)
    ordered = (
        select(Screening)
        .where(*conditions)
        .order_by(Screening.urgency.desc(), Screening.received_at, Screening.id)
    )
    total = session.scalars(select(func.count()).select_from(Screening).where(*conditions)).one()
    return list(session.scalars(ordered.offset((page - 1) * PAGE).limit(PAGE))), total


def search(
    session: Session,
    *,
    principal: Principal,
    record_number: str | None,
    cursor: str | None,
    limit: int = PAGE,
) -> tuple[list[Screening], str | None]:
    """The newest first, and the cursor of the next page."""
    query = select(Screening).where(scope(principal, Screening))
    if record_number is not None:
        patients = select(func.coalesce(Patient.merged_into_id, Patient.id)).where(
            scope(principal, Patient), Patient.record_key == match_key(record_number)
        )
        query = query.where(Screening.patient_id.in_(patients))
    if cursor:
        last = session.scalar(
            select(Screening.received_at).where(scope(principal, Screening), Screening.id == storable(cursor))
        )
        if last is None:
            raise InvalidError("cursor: Pass the value of next from the page before.")
        query = query.where(
            or_(Screening.received_at < last, and_(Screening.received_at == last, Screening.id < cursor))
        )
    found = list(
        session.scalars(query.order_by(Screening.received_at.desc(), Screening.id.desc()).limit(limit + 1))
    )
    return found[:limit], found[limit - 1].id if len(found) > limit else None


def of_patient(session: Session, *, principal: Principal, patient: Patient) -> list[Screening]:
    query = select(Screening).where(scope(principal, Screening), Screening.patient_id == patient.id)
    return list(session.scalars(query.order_by(Screening.captured_at.desc())))


def is_pending(session: Session, *, principal: Principal, screening_id: str) -> bool:
    """Cheap enough to ask many times a second."""
    query = select(Screening.pending).where(
        scope(principal, Screening), Screening.id == storable(screening_id)
    )
    return bool(session.scalar(query))
