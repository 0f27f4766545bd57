"""Turn a network's map of one round thing into a circle."""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats
from ocula_models.imaging.field import Circle


def strongest_blob(logits: Floats, smallest: float) -> Circle | None:
    """The circle with the centre and area of the blob around the peak, in shares of the square map's side.

    None if it covers less than the share `smallest` of the map.
    """
    count, blobs, stats, centres = cv2.connectedComponentsWithStats((logits > 0).astype(np.uint8))
    strongest = int(blobs.flat[logits.argmax()])
    share = stats[strongest, cv2.CC_STAT_AREA] / logits.size
    if count == 1 or share < smallest:
        return None
    x, y = (centres[strongest] + 0.5) / len(logits)
    return Circle(float(x), float(y), float(np.sqrt(share / np.pi)))
