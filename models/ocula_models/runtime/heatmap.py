"""Paint where a finding comes from, as a transparent picture of the region's square."""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats


def paint(evidence: Floats) -> bytes | None:
    """A PNG scaled to its own peak, or None where there is nothing to highlight."""
    peak = float(evidence.max())
    if not peak > 0:
        return None
    strength = np.clip(evidence * (255 / peak), 0, 255).astype(np.uint8)
    # Blue to cyan: warm colours would vanish on a fundus.
    colours = cv2.merge([np.full_like(strength, 255), strength, np.zeros_like(strength)])
    return cv2.imencode(".png", np.dstack([colours, (strength * 0.7).astype(np.uint8)]))[1].tobytes()
