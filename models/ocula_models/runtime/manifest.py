"""What a bundle's manifest.json holds: everything but the networks' weights."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ocula_models.imaging.arrays import Floats
from ocula_models.runtime.heads import FittedQuestion, LinearHead
from ocula_models.runtime.specs import LocatorSpec, PatchSpec, Record, SegmenterSpec, Spec

ENCODER, LOCATOR = "encoder", "locator"


class Encoder(Record):
    spec: Spec
    trained_on: tuple[str, ...]  # digests of the photographs, which no later evaluation may count


class Fence(Record):
    """Around one kind's embeddings. It measures what is left after the ways in which that kind varies."""

    centre: tuple[float, ...]
    spread: tuple[float, ...]
    ways: tuple[tuple[float, ...], ...] = ()  # orthonormal
    limit: float

    def standardised(self, embeddings: Floats) -> Floats:
        return np.asarray((embeddings - self.centre) / self.spread)

    def distance(self, embeddings: Floats) -> Floats:
        left = self.standardised(embeddings)
        ways = np.reshape(self.ways, (-1, len(self.centre)))
        return np.asarray(np.sqrt(np.mean((left - left @ ways.T @ ways) ** 2, axis=-1)))


class KindCheck(Record):
    """A linear classifier of the encoder's embedding, with a fence around each kind that a program takes."""

    kinds: tuple[str, ...]  # the one that is read first
    weights: tuple[tuple[float, ...], ...]  # on embeddings as the first kind's fence standardises them
    biases: tuple[float, ...]
    fences: dict[str, Fence]

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: Any) -> Any:
        if not (isinstance(stored, dict) and "max_distance" in stored):
            return stored
        fence = {
            "centre": stored.pop("centre"),
            "spread": stored.pop("spread"),
            "limit": stored.pop("max_distance"),
        }
        return stored | {"fences": {stored["kinds"][0]: fence}}

    def kind(self, embedding: Floats) -> str | None:
        """None for a picture that is outside its likeliest kind's fence, or of a kind without one."""
        scores = np.array(self.weights) @ self.fences[self.kinds[0]].standardised(embedding) + self.biases
        fence = self.fences.get(likeliest := self.kinds[int(np.argmax(scores))])
        return likeliest if fence and fence.distance(embedding) <= fence.limit else None


class Manifest(Record):
    format: Literal[1, 2] = 2  # 1 is read as 2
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
