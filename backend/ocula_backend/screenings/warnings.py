"""What a person should check about a screening, though it holds nothing up."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy.orm import Session

from ocula_backend.core.text import match_key
from ocula_backend.patients.identity import Details
from ocula_backend.patients.lookalikes import lookalikes
from ocula_backend.screenings.capture import CaptureSource
from ocula_backend.screenings.tables import Screening

ONE_VISIT = timedelta(hours=24)
LONG_AGO = timedelta(days=7)


def warnings_of(session: Session, screenings: Sequence[Screening]) -> dict[str, list[str]]:
    """By screening id."""
    alike = lookalikes(session, [each.patient for each in screenings if each.patient])
    return {
        each.id: [
            *(other.warning for other in alike.get(each.patient_id or "", ())),
            *_strangers(each),
            *_times(each),
        ]
        for each in screenings
    }


def _strangers(screening: Screening) -> list[str]:
    """These outlast a hold, so that whoever signs sees them too."""
    record = screening.patient.details if screening.patient else Details(patient_id="?")
    files = defaultdict(list)
    for each in screening.photographs:
        if each.names and not each.problem:
            named = each.named
            other_number = named.patient_id and match_key(named.patient_id) != match_key(
                record.patient_id or ""
            )
            if other_number or record.contradicted_by(named):
                files[str(named)].append(each.name)
    return [f"Named as {named}: {', '.join(names)}." for named, names in files.items()]


def _times(screening: Screening) -> list[str]:
    times = [each.captured_at for each in screening.photographs if each.captured_at and not each.problem]
    if screening.captured_by != CaptureSource.PERSON:  # who may be correcting the camera's clock
        times.append(screening.captured_at)
    if times and max(times) - min(times) > ONE_VISIT:
        first, last = (screening.hospital.date_of(pick(times)) for pick in (min, max))
        return [f"The photographs seem to be from {first} to {last}. Are they of one visit?"]
    if (
        screening.captured_by == CaptureSource.FILES
        and screening.received_at - screening.captured_at > LONG_AGO
    ):
        return [
            "By the camera's clock, the photographs are over a week older than their upload. Check the time."
        ]
    return []
