"""Which eye a fundus picture looks like. That may raise a warning; it never assigns a side.

In an upright view the disc lies right of the fovea in a right eye. The disc's place in the frame does not
tell, since a nasal view has it on the other side, so both rules look for the macula itself.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats
from ocula_models.imaging.field import Circle
from ocula_models.imaging.prepare import Square
from ocula_models.imaging.sides import Eye

ARCADES = (0.1, 0.3)  # their distance from the disc, as a share of the square's side
OFF_CENTRE = 0.08  # a disc must be, for the macula to be in good view
PLAIN_BEND = 0.2  # radians
ENOUGH_VESSEL = 0.06  # of the side, above the disc's level and again below it
GRID = 96
FOVEA_DISTANCE = (0.45, 0.85)  # from the disc, as a share of an adult's field's radius
PLAIN_DISC, PLAIN_FOVEA = 0.18, 0.08  # against their surroundings, in log brightness


def eye_by_arcades(curves: Sequence[Floats], disc: Circle, size: int) -> Eye | None:
    """Vessels run straight away from the disc, except that the temporal ones bend around the macula."""
    if not curves or abs(disc.x - 0.5) < OFF_CENTRE:
        return None
    places = np.concatenate([curve[:-1] for curve in curves]) / size - (disc.x, disc.y)
    steps = np.concatenate([np.diff(curve, axis=0) for curve in curves])
    outward, along = (np.arctan2(each[:, 1], each[:, 0]) for each in (places, steps))
    turn = (along - outward + np.pi / 2) % np.pi - np.pi / 2  # a curve has no direction of its own
    inward = -turn * np.sign(places.prod(axis=1))
    distance = np.hypot(*places.T)
    near = (distance > ARCADES[0]) & (distance < ARCADES[1]) & (np.abs(places[:, 0]) > 0.2 * distance)

    toward_middle = near & (places[:, 0] * (0.5 - disc.x) > 0)
    halves = [inward[toward_middle & (half * places[:, 1] > 0)] for half in (1, -1)]
    if min(map(len, halves)) < ENOUGH_VESSEL * size or np.mean([each.mean() for each in halves]) < PLAIN_BEND:
        return None
    return "right" if disc.x > 0.5 else "left"


def eye_by_fovea(square: Square) -> Eye | None:
    """For an adult: the brightest spot is the disc, and the fovea is a dark one at the usual distance."""
    green = np.log(
        cv2.resize(square.pixels, (GRID, GRID), interpolation=cv2.INTER_AREA)[..., 1] + np.float32(10)
    )
    lit = (green > np.log(10 + 8)).astype(np.float32)

    def mean(sigma: float) -> Floats:
        local: Floats = cv2.GaussianBlur(green * lit, (0, 0), sigma) / (
            cv2.GaussianBlur(lit, (0, 0), sigma) + 1e-6
        )
        return local

    spots = (mean(GRID / 30) - mean(GRID / 8)) * lit
    steps = ((np.arange(GRID) + 0.5) / GRID * 2 - 1) * square.reach  # in radii of the field
    level = np.abs(steps[:, None]) < 0.35
    row, column = np.unravel_index(np.argmax(spots * level), spots.shape)
    inward = (steps[column] - steps) * np.sign(steps[column])
    macula = (
        (inward > FOVEA_DISTANCE[0])
        & (inward < FOVEA_DISTANCE[1])
        & (np.abs(steps - steps[row])[:, None] < 0.25)
    )
    fovea = -np.min(spots, where=macula, initial=0)
    if spots[row, column] < PLAIN_DISC or fovea < PLAIN_FOVEA or abs(steps[column]) < 4 * OFF_CENTRE:
        return None
    return "right" if steps[column] > 0 else "left"
