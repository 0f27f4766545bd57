"""Decode a photograph once, upright, at the smallest scale that the networks can use."""

import math
import re
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import IO

import numpy as np
import simplejpeg
from PIL import ExifTags, Image, ImageOps

from ocula_models.imaging.arrays import Pixels
from ocula_models.imaging.header import FileLimits, open_photograph

WORKING_SIZE = 640  # the longer side is halved for as long as it stays this long
LARGE_PIXELS = 16_000_000
LOST_DATA = re.compile("premature end|bad (huffman|arithmetic) code|instead of RST", re.IGNORECASE)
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
        with _one_large_image if image.width * image.height > LARGE_PIXELS else nullcontext():
            picture = _decode_jpeg(file, image) if image.format in ("JPEG", "MPO") else _eight_bit_rgb(image)
            picture = picture.reduce(_halvings(picture))
        # Only this tag is carried over: Pillow would rewrite the rest, and cameras leave faults in it.
        orientation = picture.getexif()[ExifTags.Base.Orientation] = image.getexif().get(
            ExifTags.Base.Orientation, 1
        )
        picture.info.clear()
        ImageOps.exif_transpose(picture, in_place=True)
        width, height = image.size
        return Decoded(
            np.asarray(picture), (height, width) if orientation in (5, 6, 7, 8) else (width, height)
        )


def _halvings(image: Image.Image) -> int:
    return 1 << max(0, (max(image.size) // WORKING_SIZE).bit_length() - 1)


def _decode_jpeg(file: IO[bytes], header: Image.Image) -> Image.Image:
    """Pillow paints over missing data without a word, and the missing part may be where the disease is."""
    width, height = (math.ceil(side / _halvings(header)) for side in header.size)
    file.seek(0)
    read = partial(simplejpeg.decode_jpeg, file.read(), min_width=width, min_height=height)
    try:
        return Image.fromarray(read(strict=True))
    except ValueError as error:
        if LOST_DATA.search(str(error)):
            raise
        return Image.fromarray(read(strict=False))  # cameras often leave stray bytes, which lose nothing


def _eight_bit_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # deep grey, which `convert` would clip to white
        values = np.asarray(image)
        bits = next((bits for bits in (8, 12) if values.max() < 1 << bits), 16)
        image = Image.fromarray((values >> (bits - 8)).astype(np.uint8))
    if image.has_transparency_data:  # what is transparent is surround, and a fundus's surround is black
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
