"""One photograph through a bundle's networks. Training and serving both call this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.field import Circle
from ocula_models.imaging.prepare import (
    Square,
    cut_square,
    local_contrast,
    plain_square,
    standardise,
    whole_frame,
)
from ocula_models.imaging.sides import Eye
from ocula_models.imaging.views import signature
from ocula_models.programs.program import FINDING, Program, Quality
from ocula_models.runtime.bundle import StoredNetwork
from ocula_models.runtime.engines import Engine
from ocula_models.runtime.heads import LinearHead, Signs
from ocula_models.runtime.locator import NetworkLocator
from ocula_models.runtime.manifest import ENCODER, LOCATOR
from ocula_models.runtime.specs import LocatorSpec, PatchSpec, SegmenterSpec

WIDE_FIELD_DISC = 0.09  # the disc's radius over the field's, at most, in an infant's wide-field photograph


@dataclass(frozen=True)
class Encoded(Signs):
    maps: dict[str, Floats]
    covers: Circle  # the maps are of its bounding square
    signature: Floats
    quality: Quality
    disc: tuple[float, float] | None = None  # in shares of that square's side
    looks_like: Eye | None = None


class Reader:
    def __init__(
        self,
        program: Program,
        networks: Mapping[str, StoredNetwork],
        load: Callable[[StoredNetwork], Engine],
    ) -> None:
        self.program, self.spec = program, networks[ENCODER].spec
        self._engine = load(networks[ENCODER])
        self._locator = None
        if (locator := networks.get(LOCATOR)) and isinstance(locator.spec, LocatorSpec):
            self._locator = NetworkLocator(locator.spec, load(locator))

    def locate(self, pixels: Pixels) -> Circle | None:
        if self._locator and self.program.region in self._locator.spec.outputs:
            return self._locator.find(self.program.region, pixels, whole_frame(pixels))
        return self.program.locate(pixels)

    def encode(self, pixels: Pixels, region: Circle, explain: LinearHead | None = None) -> Encoded:
        """With `explain`, the map of FINDING shows what each place adds to that head's score."""
        if isinstance(self.spec, PatchSpec):
            return self._describe(self.spec, pixels, region, explain)
        assert isinstance(self.spec, SegmenterSpec)
        return self._segment(self.spec, pixels, region)

    def overview(self, pixels: Pixels, encoded: Encoded) -> Floats:
        """The embedding for the check of kind."""
        if not (isinstance(self.spec, PatchSpec) and self.spec.overview):
            return encoded.embedding
        return self._engine(
            standardise(cv2.resize(pixels, (self.spec.size,) * 2, interpolation=cv2.INTER_AREA))
        )["embedding"]

    def _segment(self, spec: SegmenterSpec, pixels: Pixels, region: Circle) -> Encoded:
        disc = self._locator.find("disc", pixels, region) if self._locator else None
        # A narrow lens enlarges the retina, which would straighten its vessels. The disc gives the scale.
        reach = max(1, disc.radius / region.radius / WIDE_FIELD_DISC) if disc else 1
        covers = replace(region, radius=region.radius * reach)
        square = cut_square(pixels, region, spec.size, reach)
        square = replace(square, disc=disc.within(covers) if disc else None)
        contrast = local_contrast(square.pixels, square.inside, spec.background_sigma)
        return self._encoded(self._engine(contrast), square, covers, contrast)

    def _describe(
        self, spec: PatchSpec, pixels: Pixels, region: Circle, explain: LinearHead | None
    ) -> Encoded:
        square = plain_square(pixels, region, spec.size, spec.reach)
        picture = standardise(square.pixels)
        outputs = self._engine(picture)
        covers = replace(region, radius=region.radius * spec.reach)
        encoded = self._encoded(outputs, square, covers, picture - cv2.blur(picture, (spec.size // 8,) * 2))
        if explain:
            added = explain.contributions(outputs["patches"], spec)
            encoded.maps[FINDING] = added - np.reshape(explain.usual, added.shape) if explain.usual else added
        return encoded

    def _encoded(
        self, outputs: Mapping[str, Floats], square: Square, covers: Circle, detail: Floats
    ) -> Encoded:
        measured = self.program.measure(outputs, square)
        return Encoded(
            **vars(measured),
            embedding=outputs["embedding"],
            covers=covers,
            signature=signature(detail),
            quality=self.program.check_quality(square, measured.measures),
        )
