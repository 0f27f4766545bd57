"""Decode a photograph once, upright, at the smallest scale that the networks can use."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import ExifTags, Image, ImageOps

from ocula_models.imaging.arrays import Pixels
from ocula_models.imaging.header import FileLimits, open_photograph

WORKING_SIZE = 640  # the longer side is halved for as long as it stays this long
LARGE_PIXELS = 16_000_000
_one_large_image = threading.Lock()


@dataclass(frozen=True)
class Decoded:
    pixels: Pixels
    original_size: tuple[int, int]  # width and height, upright

    @property
    def scale(self) -> float:
        """Pixels of the original for each pixel here."""
        return max(self.original_size) / int(max(self.pixels.shape[:2]))


def decode(file: IO[bytes], limits: FileLimits) -> Decoded:
    with open_photograph(file, limits) as image:
        width, height = image.size
        factor = _halvings(image)
        image.draft("RGB", (max(1, width // factor), max(1, height // factor)))
        with _one_large_image if image.width * image.height > LARGE_PIXELS else nullcontext():
            if image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8) and image.format != "TIFF":
                width, height = height, width  # Pillow reports a TIFF's size already upright
            ImageOps.exif_transpose(image, in_place=True)
            small = _eight_bit_rgb(image).reduce(_halvings(image))
        return Decoded(np.asarray(small), (width, height))


def _halvings(image: Image.Image) -> int:
    return 1 << max(0, (max(image.size) // WORKING_SIZE).bit_length() - 1)


def _eight_bit_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # deep grey, which `convert` would clip to white
        values = np.asarray(image)
        bits = next((bits for bits in (8, 12) if values.max() < 1 << bits), 16)
        image = Image.fromarray((values >> (bits - 8)).astype(np.uint8))
    if image.has_transparency_data:  # what is transparent is surround, and a fundus's surround is black
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
