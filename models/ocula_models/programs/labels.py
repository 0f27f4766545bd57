"""What the values in a column of a training table mean."""

from collections.abc import Mapping
from dataclasses import dataclass

Answers = Mapping[str, str]  # by question


@dataclass(frozen=True)
class Scale:
    """A score. Each band holds from its own lowest value up to the next band's."""

    bands: Mapping[float, Answers]
    highest: float

    def get(self, value: str) -> Answers | None:
        try:
            score = float(value.replace(",", "."))
        except ValueError:
            return None
        reached = [lowest for lowest in self.bands if lowest <= score <= self.highest]
        return self.bands[max(reached)] if reached else None

    def __str__(self) -> str:
        return f"a number from {min(self.bands):g} to {self.highest:g}"


LabelMap = Mapping[str, Mapping[str, Answers] | Scale]  # by column
