"""What a person should check about a screening, though it holds nothing up."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy.orm import Session

from ocula_backend.patients.lookalikes import lookalikes
from ocula_backend.screenings.tables import Screening

ONE_VISIT = timedelta(hours=24)


def warnings_of(session: Session, screenings: Sequence[Screening]) -> dict[str, list[str]]:
    """By screening id."""
    alike = lookalikes(session, [each.patient for each in screenings if each.patient])
    return {
        each.id: [other.warning for other in alike.get(each.patient_id or "", ())] + _spread_over_days(each)
        for each in screenings
    }


def _spread_over_days(screening: Screening) -> list[str]:
    times = [each.captured_at for each in screening.photographs if each.captured_at and not each.problem]
    if not times or max(times) - min(times) <= ONE_VISIT:
        return []
    first, last = (screening.hospital.date_of(pick(times)) for pick in (min, max))
    return [f"By the camera's clock, the photographs are from {first} to {last}. Are they of one visit?"]
