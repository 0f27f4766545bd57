"""Paint where a finding comes from, as a transparent picture of the region's square."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats
from ocula_models.programs.program import FINDING
from ocula_models.runtime.heads import FittedQuestion, LinearHead, Signs
from ocula_models.runtime.reader import Encoded

LESSER_SIGN = 0.7  # the strength of each map after the first
SMOOTH_SIZE = 128
FAINTEST = 0.3  # of the peak: nearly every patch adds a little, and would tint the whole region


def heat_map(question: FittedQuestion, encoded: Encoded, *, decided: bool) -> bytes | None:
    """Shows each sign that would on its own come near the threshold, or else what `decided` for disease."""

    def near(signs: Signs) -> bool:
        return question.probability([signs]) >= question.threshold / 2

    if isinstance(question.head, LinearHead):
        return paint([_smoothed(encoded.maps[FINDING])]) if decided or near(encoded) else None
    shares = question.head.contributions(encoded.measures)
    mapped = [name for name in shares if name in encoded.maps]
    signs = [name for name in mapped if near(replace(encoded, measures={name: encoded.measures[name]}))]
    if decided and mapped and not signs:
        signs = [max(mapped, key=shares.__getitem__)]
    return paint([encoded.maps[name] for name in signs])


def _smoothed(grid: Floats) -> Floats:
    fine = cv2.GaussianBlur(cv2.resize(grid, (SMOOTH_SIZE,) * 2), (0, 0), 0.7 * SMOOTH_SIZE / len(grid))
    above: Floats = np.maximum(fine - FAINTEST * max(fine.max(), 0), 0)
    return above


def paint(maps: Sequence[Floats]) -> bytes | None:
    """A PNG with each map scaled to its own peak, or None where there is nothing to highlight."""
    scaled = [each / each.max() for each in maps if each.max() > 0]
    if not scaled:
        return None
    strength = (255 * np.maximum.reduce([scaled[0], *(LESSER_SIGN * each for each in scaled[1:])])).astype(
        np.uint8
    )
    # Blue to cyan: warm colours would vanish on a fundus.
    colours = cv2.merge([np.full_like(strength, 255), strength, np.zeros_like(strength)])
    return cv2.imencode(".png", np.dstack([colours, (strength * 0.7).astype(np.uint8)]))[1].tobytes()
