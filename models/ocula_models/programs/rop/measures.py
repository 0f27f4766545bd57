"""The few numbers that ROP's questions rest on, taken from the ridge, disc and vessel maps.

For each, more is worse, so an eye's value is the maximum over its photographs. Lengths are shares of
the field's diameter. A measure that cannot be taken is absent.
"""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Mask
from ocula_models.imaging.blobs import strongest_blob
from ocula_models.imaging.field import Circle
from ocula_models.imaging.landmarks import eye_by_arcades
from ocula_models.imaging.prepare import Square
from ocula_models.imaging.vessels import tortuosity, trace
from ocula_models.programs.program import Measured
from ocula_models.runtime.heads import Measures

STRONGEST_SHARE = 0.003  # of the square: a ridge about a fifth of the field long
MIN_DISC_SHARE = 0.0005
DISC_RADIUS = 0.03
POSTERIOR_RADIUS = 0.35


def measure(outputs: Mapping[str, Floats], square: Square) -> Measured:
    ridge = np.where(square.inside[2::4, 2::4] > 0, outputs["ridge"], np.float32(-20))
    strongest = round(STRONGEST_SHARE * ridge.size)
    disc = strongest_blob(outputs["disc"], MIN_DISC_SHARE)
    vessels = measure_vessels(outputs["vessels"], square, disc)
    measures = {
        "ridge": float(np.partition(ridge, -strongest, axis=None)[-strongest:].mean()),
        **vessels.measures,
        **_ridge_shape((ridge > 0).astype(np.uint8), disc),
    }
    heat = np.logaddexp(0, ridge)  # a probability would flatten the peak
    return replace(vessels, measures=measures, maps={"ridge": heat, **vessels.maps})


def measure_vessels(logits: Floats, square: Square, disc: Circle | None) -> Measured:
    vessels = (logits > 0).astype(np.uint8) & square.inside
    measures = {
        "vessel_share": cv2.countNonZero(vessels) / max(1, cv2.countNonZero(square.inside)),
        "disc_visible": float(disc is not None),
    }
    if disc is None:
        return Measured(measures, {})
    size, maps = len(vessels), {}
    curves = trace(vessels & _ring(disc, size))
    if winding := tortuosity(curves, size):
        measures["tortuosity"], maps["tortuosity"] = winding
    return Measured(measures, maps, (round(disc.x, 2), round(disc.y, 2)), eye_by_arcades(curves, disc, size))


def _ring(disc: Circle, size: int) -> Mask:
    """The posterior pole, where plus disease is judged, without the knot of vessels on the disc."""
    ring = np.zeros((size, size), np.uint8)
    centre = (round(disc.x * size), round(disc.y * size))
    cv2.circle(ring, centre, round(POSTERIOR_RADIUS * size), 1, cv2.FILLED)
    cv2.circle(ring, centre, round(DISC_RADIUS * size), 0, cv2.FILLED)
    return ring


def _ridge_shape(ridge: Mask, disc: Circle | None) -> Measures:
    if not ridge.any():
        return {}
    size = len(ridge)
    half_widths = cv2.distanceTransform(ridge, cv2.DIST_L2, 3)[ridge > 0]
    shape = {
        "ridge_area": float(ridge.mean()) * 4 / np.pi,
        "ridge_width": 2 * float(np.sqrt(np.mean(half_widths**2))) / size,
    }
    if disc is not None:
        distances = np.hypot(*((np.argwhere(ridge)[:, ::-1] + 0.5) / size - (disc.x, disc.y)).T)
        shape["ridge_nearness"] = 1 - float(np.median(distances))
    return shape
