"""Find the lens as Liu et al. (2017) do: Canny and Hough, on hue and then on saturation."""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Pixels
from ocula_models.imaging.field import Circle

SEARCH_HEIGHT = 160  # of the shorter side; the paper gives no sizes or thresholds


def find_lens(pixels: Pixels) -> Circle | None:
    scale = min(pixels.shape[:2]) / SEARCH_HEIGHT
    if scale < 0.5:
        return None
    small = cv2.resize(pixels, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    hue, saturation, _ = cv2.split(cv2.cvtColor(cv2.GaussianBlur(small, (0, 0), 1.5), cv2.COLOR_RGB2HSV))
    # Hue is an angle, whose seam lies in the reds of the iris and the skin.
    rough = _strongest_circle(np.minimum(hue, 180 - hue), 0.12 * SEARCH_HEIGHT, 0.55 * SEARCH_HEIGHT)
    if rough is None:
        return None
    inside = np.zeros_like(saturation)
    cv2.circle(inside, (round(rough.x), round(rough.y)), round(1.3 * rough.radius), 1, cv2.FILLED)
    lens = _strongest_circle(saturation * inside, 0.7 * rough.radius, 1.15 * rough.radius) or rough
    return Circle(lens.x * scale, lens.y * scale, lens.radius * scale)


def _strongest_circle(channel: Pixels, least: float, most: float) -> Circle | None:
    """OpenCV's Hough transform runs Canny itself, with `param1` as its upper threshold."""
    circles = cv2.HoughCircles(
        channel, cv2.HOUGH_GRADIENT, 2, SEARCH_HEIGHT, None, 60, 15, round(least), round(most)
    )
    return None if circles is None else Circle(*map(float, circles[0, 0]))
