"""When a screening's photographs were taken. Ages and deadlines count from it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from ocula_backend.accounts.tables import Hospital
from ocula_backend.core import clock
from ocula_backend.core.errors import InvalidError
from ocula_backend.patients.tables import Patient
from ocula_backend.screenings.tables import Photograph, Screening

CLOCK_TOLERANCE = timedelta(minutes=10)
WRONG_CLOCK = "It came from the camera's clock, in the files. If that is wrong, give the right time."


class CaptureSource(StrEnum):
    PERSON = "person"
    FILES = "files"
    UPLOAD = "upload"  # nothing gave a time, so it is when they arrived


def earliest(photographs: Sequence[Photograph]) -> datetime | None:
    """The earliest, since a deadline must not come out late."""
    return min((each.captured_at for each in photographs if each.captured_at), default=None)


def set_capture_time(screening: Screening, given: datetime | None) -> None:
    """A person's word outweighs a camera's clock."""
    hospital: Hospital = screening.hospital
    if given:
        screening.captured_at, screening.captured_by = hospital.local(given), CaptureSource.PERSON
    elif in_files := earliest(screening.photographs):
        screening.captured_at, screening.captured_by = in_files, CaptureSource.FILES
    else:
        screening.captured_at, screening.captured_by = clock.now(), CaptureSource.UPLOAD
    if screening.captured_at > clock.now() + CLOCK_TOLERANCE:
        raise _refusal(screening, f"is in the future. The hospital's time zone is {hospital.time_zone}.")


def check_born_by_then(screening: Screening, patient: Patient) -> None:
    if patient.birth_date and screening.captured_on < patient.birth_date:
        raise _refusal(screening, f"is before the patient was born, on {patient.birth_date}.")


def _refusal(screening: Screening, cause: str) -> InvalidError:
    shown = f"{screening.captured_at.astimezone(screening.hospital.zone):%Y-%m-%d %H:%M}"
    advice = f" {WRONG_CLOCK}" if screening.captured_by == CaptureSource.FILES else ""
    return InvalidError(f"captured_at: The time of the photographs, {shown}, {cause}{advice}")
