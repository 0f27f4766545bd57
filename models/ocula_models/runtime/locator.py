"""Find the lens, the cornea or the optic disc with a bundle's locator network."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.blobs import strongest_blob
from ocula_models.imaging.field import Circle
from ocula_models.imaging.prepare import cut_square, local_contrast, resample, standardise
from ocula_models.runtime.engines import Engine
from ocula_models.runtime.specs import LocatorSpec

SMALLEST_RADIUS = 0.015  # of the side of the square that is searched
DISC_BACKGROUND = 0.06  # wider than a disc, which would otherwise be taken for lighting


def locator_input(spec: LocatorSpec, pixels: Pixels, searched: Circle) -> Floats:
    if spec.finds == "front":
        return standardise(resample(pixels, searched, spec.size))
    square = cut_square(pixels, searched, spec.size)
    return local_contrast(square.pixels, square.inside, DISC_BACKGROUND)


@dataclass(frozen=True)
class NetworkLocator:
    spec: LocatorSpec
    engine: Engine

    def find(self, part: str, pixels: Pixels, searched: Circle) -> Circle | None:
        logits = self.engine(locator_input(self.spec, pixels, searched))[part]
        blob = strongest_blob(cv2.resize(logits, (self.spec.size,) * 2), np.pi * SMALLEST_RADIUS**2)
        if blob is None:
            return None
        side = 2 * searched.radius
        x, y = searched.x + (blob.x - 0.5) * side, searched.y + (blob.y - 0.5) * side
        return Circle(x, y, blob.radius * side)
