"""The contrast improvement index of the enhanced view."""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Pixels
from ocula_models.imaging.enhance import enhance, masked_green
from ocula_models.imaging.field import Circle


def contrast_improvement(pixels: Pixels, field: Circle) -> float:
    """Mean local contrast of the result over that of the green channel, at one size and clear of the rim."""
    after = enhance(pixels, field)
    before, inside = (
        cv2.resize(each, after.shape, interpolation=cv2.INTER_AREA) for each in masked_green(pixels, field)
    )
    counted = cv2.erode(np.minimum(inside, before), np.ones((15, 15), np.uint8), borderValue=0) > 0

    def local_contrast(picture: Pixels) -> float:
        most, least = (
            change(picture, np.ones((3, 3)))[counted].astype(float) for change in (cv2.dilate, cv2.erode)
        )
        return float(np.mean((most - least) / np.maximum(most + least, 1)))

    return local_contrast(after) / local_contrast(before)
