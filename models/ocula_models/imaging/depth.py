"""Bring deep pixels to eight bits."""

import numpy as np

from ocula_models.imaging.arrays import Pixels


def eight_bit(values: Pixels, bits: int | None = None) -> Pixels:
    """Without `bits`, they are taken to be 8, 12 or 16: the fewest that the brightest value fits."""
    brightest = values.max()
    bits = bits or next((bits for bits in (8, 12) if brightest < 1 << bits), 16)
    scaled = values >> (bits - 8) if bits >= 8 else values * (255 // ((1 << bits) - 1))
    pixels: Pixels = np.clip(scaled, 0, 255).astype(np.uint8)
    return pixels
