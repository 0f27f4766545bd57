"""What the programs' checks of quality share."""

from collections.abc import Iterable

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.prepare import Square
from ocula_models.programs.program import Quality

# A value, the level under which the photograph is poor, the one under which it is useless, and the advice.
Check = tuple[float, float, float, str]
TOO_DARK = "Too dark. Retake it with more light."
WASHED_OUT = "Washed out. Retake it with less light."
GLARE = "Glare hides part of it. Tilt the camera or move the light, and retake it."
BLURRED = "Blurred. Focus and retake it."
BLANK = "Nothing can be made out. Retake it."
FOCUS_SIZE = 224


def judge(checks: Iterable[Check]) -> Quality:
    failed = [
        Quality(advice, readable=value >= useless) for value, poor, useless, advice in checks if value < poor
    ]
    return min(failed, key=lambda each: each.readable, default=Quality())


def sample(square: Square) -> Pixels:
    """Some of the region's pixels, as rows; one black one if there is no region."""
    pixels = square.pixels[::4, ::4][square.inside[::4, ::4] > 0]
    return pixels if len(pixels) else np.zeros((1, 3), np.uint8)


def brightness(pixels: Pixels) -> float:
    return float(np.median(pixels.max(axis=1)))


def unclipped(pixels: Pixels) -> float:
    return float(np.mean(pixels[:, 1] < 245))  # green carries the detail


def glare_free(pixels: Pixels) -> float:
    return float(np.mean(pixels.min(axis=1) < 245))  # a reflex clips every channel


def tonal_range(pixels: Pixels) -> float:
    return float(np.ptp(pixels[:, 1]))


def textured(pixels: Pixels) -> float:
    """The share that is not one flat, bright tone. Even a white cataract is shaded."""
    green = pixels[:, 1].astype(int)
    return float(np.mean((np.abs(green - np.median(green)) > 1) | (green < 128)))


def focus(square: Square) -> float:
    """By how much a blur would soften the steepest edges, which in the front of an eye are the lamp's reflex.

    1 for a picture that is already blurred, or that has no edge. Exposure and contrast play no part.
    """
    size = (FOCUS_SIZE, FOCUS_SIZE)
    grey = cv2.resize(cv2.cvtColor(square.pixels, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    # Where the square passes the frame, the frame's edge would count as sharp.
    shown = cv2.bitwise_and(cv2.resize(square.inside, size), cv2.erode(grey, np.ones((19, 19))).clip(max=1))
    if not shown.any():
        return 1

    def steepest(picture: Floats) -> float:
        slopes = cv2.magnitude(cv2.Sobel(picture, cv2.CV_32F, 1, 0), cv2.Sobel(picture, cv2.CV_32F, 0, 1))
        return float(np.quantile(slopes[shown > 0], 0.999)) + 8  # so that noise alone is no edge

    return steepest(grey) / steepest(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 3))
