"""Judge whether an infant's fundus photograph can be read, in words that say what to retake."""

import cv2
import numpy as np

from ocula_models.imaging.prepare import Square
from ocula_models.programs.program import Quality
from ocula_models.runtime.manifest import Measures


def check_quality(square: Square, measures: Measures) -> Quality:
    sample = square.pixels[::4, ::4][square.inside[::4, ::4] > 0]
    brightness = float(np.median(sample.max(axis=1))) if len(sample) else 0
    unclipped = float(np.mean(sample[:, 1] < 245)) if len(sample) else 0  # green carries the detail
    coverage = cv2.countNonZero(square.inside) / square.inside.size * 4 / np.pi
    # Each value, the level under which the photograph is poor, and the one under which it is useless.
    checks = (
        (brightness, 75, 35, "Too dark. Retake it with more light."),
        (coverage, 0.6, 0.4, "Much of the field is dark or cut off. Centre the camera and retake it."),
        (unclipped, 0.8, 0.5, "Washed out. Retake it with less light."),
        # Edge sharpness mostly measures noise in these hazy pictures; traceable vessels measure focus.
        (measures["vessel_share"], 0.015, 0.002, "Blurred: few vessels can be seen. Focus and retake it."),
    )
    useless = [Quality(advice, readable=False) for value, _, limit, advice in checks if value < limit]
    poor = [Quality(advice) for value, limit, _, advice in checks if value < limit]
    return next(iter(useless + poor), Quality())
