"""Measures of a field's exposure and focus that need no network."""

from dataclasses import dataclass

import cv2
import numpy as np

from ocula_models.imaging.prepare import Square


@dataclass(frozen=True)
class Exposure:
    coverage: float  # share of the circle that is lit and within the frame
    brightness: float  # median of the brightest channel, 0 to 255
    washed_out: float  # share of the field in which green, which carries the detail, is clipped
    sharpness: float  # fine detail over coarse detail


def measure_exposure(square: Square) -> Exposure:
    sample = square.pixels[::4, ::4][square.inside[::4, ::4] > 0]
    if not len(sample):
        return Exposure(0, 0, 0, 0)
    green = cv2.extractChannel(square.pixels, 1).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(green, (0, 0), sigma) for sigma in (0.8, 1.6, 3.2))
    interior = cv2.erode(square.inside[::2, ::2], np.ones((11, 11), np.uint8))
    detail, shapes = (
        cv2.norm((one - other)[::2, ::2], cv2.NORM_L2, interior) for one, other in ((fine, middle), (middle, coarse))
    )
    return Exposure(
        coverage=cv2.countNonZero(square.inside) / square.inside.size * 4 / np.pi,
        brightness=float(np.median(sample.max(axis=1))),
        washed_out=float(np.mean(sample[:, 1] > 245)),
        sharpness=detail / (shapes + 1e-6),
    )
