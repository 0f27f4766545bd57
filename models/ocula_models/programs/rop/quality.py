"""Judge whether an infant's fundus photograph can be read, in words that say what to retake."""

import cv2
import numpy as np

from ocula_models.imaging.prepare import Square
from ocula_models.programs.program import Quality
from ocula_models.programs.quality import (
    GLARE,
    TOO_DARK,
    WASHED_OUT,
    brightness,
    glare_free,
    judge,
    sample,
    unclipped,
)
from ocula_models.runtime.heads import Measures


def check_quality(square: Square, measures: Measures) -> Quality:
    pixels = sample(square)
    coverage = cv2.countNonZero(square.inside) / square.inside.size * 4 / np.pi * square.reach**2
    return judge(
        [
            (brightness(pixels), 75, 35, TOO_DARK),
            (coverage, 0.6, 0.4, "Much of the field is dark or cut off. Centre the camera and retake it."),
            (glare_free(pixels), 0.85, 0.5, GLARE),
            (unclipped(pixels), 0.8, 0.5, WASHED_OUT),
            # Edge sharpness mostly measures noise in these hazy pictures; traceable vessels measure focus.
            (
                measures["vessel_share"],
                0.015,
                0.002,
                "Blurred: few vessels can be seen. Focus and retake it.",
            ),
        ]
    )
