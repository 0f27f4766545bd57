"""The networks that a bundle can hold, each with its preprocessing."""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ocula_models.imaging.arrays import Floats

Backbone = Annotated[str, Field(pattern=r"^[\w.]+$")]  # a timm name; never a hub or a path


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SegmenterSpec(Record):
    architecture: Literal["segmenter"] = "segmenter"
    backbone: Backbone
    size: int = Field(gt=0, multiple_of=32)
    background_sigma: float = Field(gt=0)

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("ridge", "disc", "vessels", "embedding")


class LocatorSpec(Record):
    architecture: Literal["locator"] = "locator"
    backbone: Backbone
    size: int = Field(gt=0, multiple_of=32)
    finds: Literal["front", "disc"]

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("lens", "cornea") if self.finds == "front" else ("disc", "glare")


class PatchSpec(Record):
    """A pretrained backbone, frozen. Its features are averaged in rings around the region's centre."""

    architecture: Literal["patches"] = "patches"
    backbone: Backbone
    size: int = Field(gt=0)
    layers: tuple[int, ...] = Field(min_length=1)  # timm's indices of stages or blocks
    reach: float = Field(gt=0)  # half the square's side, over the region's radius
    rings: tuple[float, ...] = Field(min_length=1)  # outer radii, over half the square's side
    # Whether the check of kind sees the whole frame. A lens alone is a blob, which many things hold.
    overview: bool = False

    @property
    def outputs(self) -> tuple[str, ...]:
        return ("patches", "embedding")

    def ring_shares(self, side: int) -> Floats:
        """Rings x patches: the weight of each patch of a grid in each ring's mean."""
        steps = (np.arange(side) + 0.5) / side * 2 - 1
        radii = np.hypot(steps, steps[:, None]).ravel()
        members = np.array(
            [(radii >= inner) & (radii < outer) for inner, outer in pairwise((0, *self.rings))]
        )
        shares: Floats = (members / np.maximum(members.sum(axis=1, keepdims=True), 1)).astype(np.float32)
        return shares


Spec = Annotated[SegmenterSpec | LocatorSpec | PatchSpec, Field(discriminator="architecture")]
