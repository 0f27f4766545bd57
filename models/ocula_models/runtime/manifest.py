"""What a bundle's manifest.json holds: everything but the encoder's weights."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ocula_models.imaging.arrays import Floats

Evidence = Literal["measured", "provisional"]
Measures = dict[str, float]


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class EncoderSpec(_Record):
    architecture: Literal["segmenter"] = "segmenter"
    backbone: str = Field(pattern=r"^[\w.]+$")  # a timm name; never a hub or a path
    size: int = Field(gt=0, multiple_of=32)
    background_sigma: float = Field(gt=0)


class Encoder(_Record):
    spec: EncoderSpec
    trained_on: tuple[str, ...]  # digests of the photographs, which no later evaluation may count


class LogisticHead(_Record):
    """A calibrated logistic model on named measures. No weight is negative."""

    kind: Literal["logistic"] = "logistic"
    weights: dict[str, float]
    floors: Measures  # a measure that is lower, or could not be taken, counts as this
    bias: float

    def contributions(self, measures: Measures) -> Measures:
        return {
            name: weight * (max(measures.get(name, -np.inf), self.floors[name]) - self.floors[name])
            for name, weight in self.weights.items()
        }

    def score(self, measures: Measures) -> float:
        return self.bias + sum(self.contributions(measures).values())


class Calibration(_Record):
    slope: float = Field(ge=0)
    intercept: float

    def probability(self, score: float) -> float:
        return float(0.5 + 0.5 * np.tanh(0.5 * (self.slope * score + self.intercept)))


class FittedQuestion(_Record):
    labels: tuple[str, str]  # the milder answer first
    head: LogisticHead
    calibration: Calibration
    threshold: float = Field(ge=0, le=1)
    evidence: Evidence

    def probability(self, measures: Measures) -> float:
        """Of the worse answer."""
        return self.calibration.probability(self.head.score(measures))


class KindCheck(_Record):
    """A linear classifier of the encoder's embedding, and a fence around the kind that is read."""

    kinds: tuple[str, ...]
    centre: tuple[float, ...]
    spread: tuple[float, ...]
    weights: tuple[tuple[float, ...], ...]
    biases: tuple[float, ...]
    max_distance: float

    def standardised(self, embedding: Floats) -> Floats:
        return np.asarray((embedding - self.centre) / self.spread)

    def distance(self, embedding: Floats) -> float:
        return float(np.sqrt(np.mean(self.standardised(embedding) ** 2)))

    def kind(self, embedding: Floats) -> str | None:
        """None for a picture that is like nothing the check was fitted on."""
        best = int(np.argmax(np.array(self.weights) @ self.standardised(embedding) + self.biases))
        return None if best == 0 and self.distance(embedding) > self.max_distance else self.kinds[best]


class Manifest(_Record):
    format: Literal[1] = 1
    program: str
    encoders: dict[str, Encoder] = Field(min_length=1, max_length=1)
    kind_check: KindCheck
    questions: dict[str, FittedQuestion]
    digests: dict[str, str]  # SHA-256 of each weights file
