"""From what an encoder saw in an eye's photographs to the probability of an answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ocula_models.imaging.arrays import Floats
from ocula_models.runtime.specs import PatchSpec, Record

Evidence = Literal["measured", "provisional"]
Measures = dict[str, float]


@dataclass(frozen=True)
class Signs:
    """All that a head reads of one photograph."""

    measures: Measures
    embedding: Floats


def bind(photographs: Iterable[Signs]) -> Measures:
    """An eye's measures: the element-wise maximum over its photographs."""
    bound: Measures = {}
    for each in photographs:
        bound |= {name: max(value, bound.get(name, value)) for name, value in each.measures.items()}
    return bound


class LogisticHead(Record):
    """A logistic model on named measures. No weight is negative."""

    kind: Literal["logistic"] = "logistic"
    weights: dict[str, float]
    floors: Measures  # a measure that is lower, or could not be taken, counts as this
    bias: float

    def contributions(self, measures: Measures) -> Measures:
        return {
            name: weight * (max(measures.get(name, -np.inf), self.floors[name]) - self.floors[name])
            for name, weight in self.weights.items()
        }

    def score(self, eye: Sequence[Signs]) -> float:
        return self.bias + sum(self.contributions(bind(eye)).values())


class LinearHead(Record):
    """A linear model on the embedding. An eye scores as its worst photograph does."""

    kind: Literal["linear"] = "linear"
    weights: tuple[float, ...]
    bias: float
    usual: tuple[float, ...] = ()  # what each patch adds to the score in an eye with the milder answer

    def score(self, eye: Sequence[Signs]) -> float:
        weights = np.array(self.weights)
        return self.bias + max(float(weights @ each.embedding) for each in eye)

    def contributions(self, patches: Floats, spec: PatchSpec) -> Floats:
        """What each patch of side x side x features adds. With the bias they sum to the score."""
        side = len(patches)
        by_ring = np.reshape(self.weights, (len(spec.rings), -1)) @ patches.reshape(side * side, -1).T
        added: Floats = (by_ring * spec.ring_shares(side)).sum(axis=0).reshape(side, side)
        return added


class Calibration(Record):
    slope: float = Field(ge=0)
    intercept: float

    def probability(self, score: float) -> float:
        return float(0.5 + 0.5 * np.tanh(0.5 * (self.slope * score + self.intercept)))


class FittedQuestion(Record):
    labels: tuple[str, str]  # the milder answer first
    head: Annotated[LogisticHead | LinearHead, Field(discriminator="kind")]
    calibration: Calibration
    threshold: float = Field(ge=0, le=1)
    evidence: Evidence
    # A model that cannot rule the worse answer out never reports it as less likely than this.
    least_probability: float = Field(default=0, ge=0, lt=0.5)

    def probability(self, eye: Sequence[Signs]) -> float:
        """Of the worse answer."""
        return self.calibration.probability(self.head.score(eye))
