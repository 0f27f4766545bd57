"""Bring deep pixels to eight bits."""

import numpy as np

from ocula_models.imaging.arrays import Pixels


def eight_bit(values: Pixels, bits: int | None = None) -> Pixels:
    """Without `bits`, they are the fewest that the brightest value fits, burnt-in white aside."""
    brightest = values.max(where=values != 0xFFFF, initial=0)
    bits = bits or next((bits for bits in (8, 10, 12, 14) if brightest < 1 << bits), 16)
    scaled = values >> (bits - 8) if bits >= 8 else values * (255 // ((1 << bits) - 1))
    pixels: Pixels = np.clip(scaled, 0, 255).astype(np.uint8)
    return pixels
