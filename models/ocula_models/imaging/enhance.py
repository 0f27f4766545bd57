"""Bring out the vessels of a fundus photograph, by the steps of the smartphone study of plus disease.

The paper gives the unsharp mask's size and gain. CLAHE's and the Gaussian's settings are ours.
"""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Mask, Pixels
from ocula_models.imaging.field import Circle
from ocula_models.imaging.prepare import resample

SIZE = 800
UNSHARP_WINDOW, UNSHARP_GAIN = (5, 5), 3
CLIP_LIMIT, TILES = 2.56, (8, 8)
SMOOTHING = 1.0


def masked_green(pixels: Pixels, field: Circle) -> tuple[Pixels, Mask]:
    """The green channel within the field, cropped to it and padded to a square; and where the picture is."""
    side = min(round(2 * field.radius), 2 * max(pixels.shape))
    inside = cv2.circle(np.zeros((side, side), np.uint8), (side // 2, side // 2), side // 2, 1, cv2.FILLED)
    inside = cv2.bitwise_and(inside, resample(np.ones(pixels.shape[:2], np.uint8), field, side))
    return resample(cv2.extractChannel(pixels, 1), field, side) * inside, inside


def enhance(pixels: Pixels, field: Circle) -> Pixels:
    """A grey picture of the field's bounding square."""
    green, inside = masked_green(pixels, field)
    detail = green - cv2.boxFilter(green, cv2.CV_32F, UNSHARP_WINDOW)
    sharpened = np.clip(green + UNSHARP_GAIN * detail, 0, 255).round().astype(np.uint8)
    equalised = cv2.createCLAHE(CLIP_LIMIT, TILES).apply(sharpened)
    return cv2.resize(
        cv2.GaussianBlur(equalised, (0, 0), SMOOTHING) * inside, (SIZE, SIZE), interpolation=cv2.INTER_AREA
    )
