"""What an upload, a file or a record says of who a patient is, and where two of those differ."""

import re

from pydantic import BaseModel

from ocula_backend.core.text import Day, Line, match_key, storable
from ocula_models.imaging.described import NamedPatient


class Details(BaseModel):
    patient_id: Line | None = None  # the hospital's record number
    patient_name: Line | None = None
    birth_date: Day | None = None

    @classmethod
    def in_file(cls, named: NamedPatient) -> "Details":
        number, name = (storable(text or "")[:200] for text in (named.record_number, named.name))
        return cls(
            patient_id=number if match_key(number) else None,
            patient_name=name if match_key(name) else None,
            birth_date=named.birth_date,
        )

    def __str__(self) -> str:
        parts = (("", self.patient_name), ("record ", self.patient_id), ("born ", self.birth_date))
        return ", ".join(f"{label}{value}" for label, value in parts if value)

    def filled_from(self, other: "Details") -> "Details":
        return Details(**{name: getattr(self, name) or getattr(other, name) for name in Details.model_fields})

    def contradicted_by(self, other: "Details") -> list[str]:
        """The other's name and date of birth, where they differ from these."""
        differences = []
        if self.patient_name and other.patient_name and not same_name(self.patient_name, other.patient_name):
            differences.append(f"the name {other.patient_name}")
        if self.birth_date and other.birth_date and self.birth_date != other.birth_date:
            differences.append(f"the date of birth {other.birth_date}")
        return differences


class Identity(Details):
    patient_id: Line


def name_parts(name: str) -> list[str]:
    return sorted(match_key(part) for part in re.split(r"[\s,^.]+", name) if part)


def same_name(one: str, other: str) -> bool:
    """In any order, since systems write "Rao, Asha" and "Asha Rao"; or with its spaces left out."""
    return name_parts(one) == name_parts(other) or match_key(one) == match_key(other)
