"""Records that could be taken for one another: twins, and one patient entered twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from sqlalchemy import select, union
from sqlalchemy.orm import Session

from ocula_backend.patients.identity import name_parts, same_name
from ocula_backend.patients.tables import Patient

MOST_SHOWN = 5
LONGEST_NUMBER = 16  # with leading zeros
ALIKE = 0.85  # a slip of one letter in a name of seven
# Newborns are often recorded under these, and they link no one.
PLACEHOLDERS = {"baby", "of", "b/o", "bo", "boy", "girl", "infant", "mr", "mrs", "ms"}


@dataclass(frozen=True)
class Lookalike:
    patient: Patient
    likeness: str

    @property
    def warning(self) -> str:
        name = f" ({self.patient.name})" if self.patient.name else ""
        return f"Check the patient: record {self.patient.record_number}{name} {self.likeness}."


def lookalikes(session: Session, patients: Sequence[Patient]) -> dict[str, list[Lookalike]]:
    """By patient id, from each one's own hospital, in one query."""
    numbers = {
        each.record_key.lstrip("0").zfill(size) for each in patients for size in range(LONGEST_NUMBER + 1)
    }
    hospitals = {each.hospital_id for each in patients}
    # A union, so that each part uses its own index.
    parts = (
        select(Patient.id).where(Patient.hospital_id.in_(hospitals), column.in_(values - {None}))
        for column, values in (
            (Patient.birth_date, {each.birth_date for each in patients}),
            (Patient.name_key, {each.name_key for each in patients}),
            (Patient.record_key, numbers),
        )
    )
    query = select(Patient).where(Patient.id.in_(union(*parts)), Patient.merged_into_id.is_(None))
    candidates = session.scalars(query.order_by(Patient.created_at)).all()
    return {
        patient.id: [
            Lookalike(other, likeness)
            for other in candidates
            if other.id != patient.id and other.hospital_id == patient.hospital_id
            if (likeness := _likeness(patient, other))
        ][:MOST_SHOWN]
        for patient in patients
    }


def _likeness(one: Patient, other: Patient) -> str | None:
    if one.record_key.lstrip("0") == other.record_key.lstrip("0"):
        return "has the same number but for leading zeros"
    if one.birth_date and other.birth_date and one.birth_date != other.birth_date:
        # A common name alone is no likeness; one slip in the date is.
        first, second = one.birth_date, other.birth_date
        slipped = sum(map(str.__ne__, str(first), str(second))) == 1
        swapped = (first.year, first.month, first.day) == (second.year, second.day, second.month)
        alike = (slipped or swapped) and one.name_key and one.name_key == other.name_key
        return "has the same name and nearly the same date of birth" if alike else None
    if not (one.name and other.name):
        return None
    if same_name(one.name, other.name):
        return (
            "has the same name and date of birth"
            if one.birth_date and other.birth_date
            else "has the same name"
        )
    if one.birth_date and other.birth_date and _related(one.name, other.name):
        return "has the same date of birth and a like name, as a twin would"
    return None


def _related(one: str, other: str) -> bool:
    ours, theirs = ([part for part in name_parts(name) if part not in PLACEHOLDERS] for name in (one, other))
    if not one.isascii() and len(ours) == len(theirs) == 1:  # written without spaces, the family name first
        return ours[0][0] == theirs[0][0]
    shared = any(len(part) > 1 or not part.isascii() for part in set(ours) & set(theirs))
    return shared or SequenceMatcher(None, "".join(ours), "".join(theirs)).ratio() >= ALIKE
