"""Trace a vessel mask into curves and measure how much they wind."""

from collections.abc import Sequence

import cv2
import numpy as np
from skimage.morphology import skeletonize

from ocula_models.imaging.arrays import Floats, Mask

WINDOW = 0.045  # of the side: about a disc's diameter in a wide-field photograph
MIN_WINDOWS = 120
TRIMMED = 0.15  # at each end: a hook in the tracing bends more than any vessel
_SMOOTHING = cv2.getGaussianKernel(7, 1.3)


def trace(vessels: Mask) -> list[Floats]:
    """Centre lines between branch points, each as points x 2, without the pixel grid's staircase."""
    skeleton = skeletonize(vessels > 0).astype(np.uint8)
    neighbours = cv2.boxFilter(skeleton, -1, (3, 3), normalize=False) - skeleton
    skeleton[neighbours > 2] = 0
    curves = []
    for contour in cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) < 2 * WINDOW * len(vessels) / np.sqrt(2):
            continue
        # The outline of a line runs out and back, turning at its two ends.
        points = contour[:, 0].astype(np.float64)
        ends = np.flatnonzero((np.roll(points, 1, axis=0) == np.roll(points, -1, axis=0)).all(axis=1))
        if len(ends) == 2 and ends[1] - ends[0] > len(_SMOOTHING):
            line = points[ends[0] : ends[1] + 1]
            curves.append(cv2.filter2D(line, -1, _SMOOTHING)[2:-2])
    return curves


def arc_over_chord(curve: Floats, window: float) -> tuple[Floats, Floats]:
    """For stretches of length `window`, a pixel apart: their middles, and length over straight distance."""
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(curve, axis=0).T))])
    starts = np.arange(0, along[-1] - window)

    def at(distances: Floats) -> Floats:
        return np.stack([np.interp(distances, along, axis) for axis in curve.T], axis=1)

    chords = np.hypot(*(at(starts + window) - at(starts)).T)
    return at(starts + window / 2), window / np.maximum(chords, window / 2)


def tortuosity(curves: Sequence[Floats], size: int) -> tuple[float, Floats] | None:
    """Trimmed mean of arc over chord (1 is straight), and where it is high. None with too little vessel."""
    stretches = [arc_over_chord(curve, WINDOW * size) for curve in curves]
    if sum(len(ratios) for _, ratios in stretches) < MIN_WINDOWS:
        return None
    middles, ratios = (np.concatenate(part) for part in zip(*stretches, strict=True))
    winding = np.zeros((size // 4,) * 2, np.float32)
    columns, rows = (middles // 4).astype(int).T
    cut = int(TRIMMED * len(ratios))
    counted = np.sort(ratios)[cut:-cut]
    np.maximum.at(winding, (rows, columns), np.minimum(ratios, counted[-1]) - 1)
    return float(counted.mean()), cv2.GaussianBlur(winding, (0, 0), 1.5)
