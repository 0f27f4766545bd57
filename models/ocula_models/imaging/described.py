"""What a file's header says about its pictures."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from ocula_models.imaging.sides import Eye


@dataclass(frozen=True)
class Frame:
    index: int = 0
    sides: frozenset[Eye] = frozenset()  # two where the header says both, or contradicts itself


@dataclass(frozen=True)
class NamedPatient:
    record_number: str | None = None
    name: str | None = None
    birth_date: date | None = None
    issuer: str | None = None  # of the record number


@dataclass(frozen=True)
class Header:
    media_type: str
    frames: tuple[Frame, ...] = (Frame(),)
    captured_at: datetime | None = None  # without an offset, by the camera's own clock
    patient: NamedPatient | None = None


def frame_name(name: str, header: Header, frame: Frame) -> str:
    return f"{name} (frame {frame.index + 1})" if len(header.frames) > 1 else name


def camera_time(written: str, offset: str = "") -> datetime | None:
    """From EXIF's or DICOM's digits, with or without separators. None for the blanks of an unset clock."""
    found = re.fullmatch(r"(\d{8})(\d\d)?(\d\d)?(\d\d)?\d*([+-]\d{4})?", _digits(written))
    if found is None:
        return None
    day, hour, minute, second, zone = found.groups("")
    zone = zone or (offset if re.fullmatch(r"[+-]\d\d:?\d\d", offset) else "")
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"{day}T{hour or '00'}{minute or '00'}{second or '00'}{zone}")
        return moment if 1900 <= moment.year < 2200 else None
    return None


def _digits(written: str) -> str:
    return re.sub(r"[\s:.T\0]", "", re.sub(r"^\s*(\d{4})[-/](\d\d)[-/]", r"\1\2", written))
