"""What a bundle's manifest.json holds: everything but the networks' weights."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ocula_models.imaging.arrays import Floats
from ocula_models.runtime.heads import FittedQuestion, LinearHead
from ocula_models.runtime.specs import LocatorSpec, PatchSpec, Record, SegmenterSpec, Spec

ENCODER, LOCATOR = "encoder", "locator"


class Encoder(Record):
    spec: Spec
    trained_on: tuple[str, ...]  # digests of the photographs, which no later evaluation may count


class KindCheck(Record):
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


class Manifest(Record):
    format: Literal[1, 2] = 2  # 2 only adds to 1
    program: str
    encoders: dict[str, Encoder]  # ENCODER, and perhaps LOCATOR
    kind_check: KindCheck
    questions: dict[str, FittedQuestion]
    digests: dict[str, str]  # SHA-256 of each network's weights
    # For some measures, their values in normal photographs.
    references: dict[str, tuple[float, ...]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        specs = {role: encoder.spec for role, encoder in self.encoders.items()}
        encoder, locator = specs.pop(ENCODER, None), specs.pop(LOCATOR, None)
        if specs or self.encoders.keys() != self.digests.keys():
            raise ValueError("It may hold an encoder and a locator, each with its digest.")
        if not isinstance(encoder, SegmenterSpec | PatchSpec) or not isinstance(locator, LocatorSpec | None):
            raise ValueError("Its encoder or its locator is another kind of network.")
        linear = isinstance(encoder, PatchSpec)
        if any(isinstance(each.head, LinearHead) != linear for each in self.questions.values()):
            raise ValueError("A head does not read what its encoder gives.")
        return self
