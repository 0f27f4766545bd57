"""Find the fundus in a phone's photograph through a hand-held lens."""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.field import Circle, find_field

SEARCH_SIZE = 240
CANDIDATES = 12
MIN_WARMTH = 0.08  # by which the inside must be redder than what lies around it


def find_any_field(pixels: Pixels) -> Circle | None:
    """A camera's field ends in black. A lens's ends in glare and a rim, which takes a Hough transform."""
    return find_field(pixels) or hough_field(pixels)


def hough_field(pixels: Pixels) -> Circle | None:
    """Of the strongest circles in the green channel, the one that best parts a red inside from the rest."""
    scale = min(pixels.shape[:2]) / SEARCH_SIZE
    if scale < 0.4 or max(pixels.shape[:2]) > 4 * min(pixels.shape[:2]):
        return None
    small = cv2.resize(pixels, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    small = cv2.medianBlur(small, 5)  # glints and dust have the strongest edges
    # The rim is dark against darker, so steps count in proportion to the light.
    green = (46 * np.log1p(small[..., 1].astype(np.float32))).astype(np.uint8)
    least, most = round(0.15 * SEARCH_SIZE), round(0.65 * SEARCH_SIZE)
    found = cv2.HoughCircles(green, cv2.HOUGH_GRADIENT, 2, SEARCH_SIZE / 40, None, 60, 30, least, most)
    if found is None:
        return None
    red, _, blue = cv2.split(small.astype(np.float32))
    warmth = (red - blue) / (red + blue + 10)
    score, (x, y, radius) = max((_step(warmth, *circle), circle) for circle in found[0, :CANDIDATES].tolist())
    return Circle(x * scale, y * scale, radius * scale) if score > MIN_WARMTH else None


def _step(warmth: Floats, x: float, y: float, radius: float) -> float:
    rows, columns = np.ogrid[: warmth.shape[0], : warmth.shape[1]]
    distance = np.hypot(columns - x, rows - y) / radius
    inside, around = warmth[distance < 1], warmth[(distance >= 1) & (distance < 1.2)]
    return float(inside.mean() - around.mean()) if inside.size and around.size else 0
