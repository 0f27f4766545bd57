"""Count an eye's distinct views, so that one picture sent three times is still one."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats

SIZE = 64
MARGIN = 14  # the middle may have moved this far, a fifth of the field, and is still the same view
SAME_VIEW = 0.5


def signature(contrast: Floats) -> Floats:
    return cv2.resize(cv2.extractChannel(contrast, 1), (SIZE, SIZE), interpolation=cv2.INTER_AREA)


def likeness(first: Floats, second: Floats) -> float:
    middle = slice(MARGIN, -MARGIN)
    return max(
        float(np.max(cv2.matchTemplate(whole, part[middle, middle], cv2.TM_CCOEFF_NORMED)))
        for whole, part in ((first, second), (second, first))
    )


def count_views(signatures: Sequence[Floats], *, up_to: int = 6) -> int:
    distinct: list[Floats] = []
    for candidate in sorted(signatures, key=lambda item: item.tobytes()):  # so that order plays no part
        if len(distinct) < up_to and all(likeness(candidate, kept) < SAME_VIEW for kept in distinct):
            distinct.append(candidate)
    return len(distinct)
