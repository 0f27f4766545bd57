"""Decode a photograph once, upright, at the smallest scale that the networks can use."""

import io
import math
import re
import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import IO

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, ImageOps

from ocula_models.imaging.arrays import Pixels
from ocula_models.imaging.depth import eight_bit
from ocula_models.imaging.header import is_dicom, open_photograph
from ocula_models.imaging.limits import DAMAGED, FileLimits, UnreadableError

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


def decode(file: IO[bytes], limits: FileLimits, frame: int | None = None) -> Decoded:
    limits.check_size(file.seek(0, 2))
    if is_dicom(file):
        return _decode_dicom(file, limits, frame or 0)
    with open_photograph(file, limits, frame) as image:
        with _in_turn(*image.size):
            if image.format in ("JPEG", "MPO"):
                picture = _decode_jpeg(file, image)
            else:
                picture = _decode_deep(file, image) if _is_deep(image) else image
            picture = _small_rgb(picture)
        # Only this tag is carried over: Pillow would rewrite the rest, and cameras leave faults in it.
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        picture.getexif()[ExifTags.Base.Orientation] = orientation
        picture.info.clear()
        ImageOps.exif_transpose(picture, in_place=True)
        width, height = image.size
        return Decoded(
            np.asarray(picture), (height, width) if orientation in (5, 6, 7, 8) else (width, height)
        )


def _decode_dicom(file: IO[bytes], limits: FileLimits, frame: int) -> Decoded:
    # Imported here because pydicom and its decoders take a while, and most visits need neither.
    from ocula_models.imaging.dicom import open_dicom
    from ocula_models.imaging.dicom_frames import compressed_frame, frame_pixels, is_jpeg

    with open_dicom(file, limits, with_pixels=True) as dataset, _in_turn(dataset.Columns, dataset.Rows):
        if is_jpeg(dataset):  # whatever its colours, this is what notices lost data
            with open_photograph(jpeg := io.BytesIO(compressed_frame(dataset, frame)), limits) as header:
                picture, size = _decode_jpeg(jpeg, header), header.size
        if not (is_jpeg(dataset) and dataset.PhotometricInterpretation.startswith(("YBR", "MONOCHROME2"))):
            picture = Image.fromarray(frame_pixels(file, dataset, frame))
            size = picture.size
        return Decoded(np.asarray(_small_rgb(picture)), size)


def _in_turn(width: int, height: int) -> AbstractContextManager[object]:
    return _one_large_image if width * height > LARGE_PIXELS else nullcontext()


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


def _is_deep(image: Image.Image) -> bool:
    """Pillow opens 16-bit colour as 8-bit, so its mode does not tell."""
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 1)) > 8)
    return image.format == "PNG" and any(";16" in str(tile.args) for tile in getattr(image, "tile", ()))


def _decode_deep(file: IO[bytes], image: Image.Image) -> Image.Image:
    """Pillow would clip grey to white, and keep colour's high byte, which leaves 12 bits nearly black."""
    tags = image.getexif() if image.format == "TIFF" else Image.Exif()
    if image.mode == "F" or (tags.get(ExifTags.Base.PlanarConfiguration) == 2 and image.mode[0] != "I"):
        raise UnreadableError(
            "The TIFF is in floating point or in 16-bit planes. Save it as an ordinary TIFF or PNG."
        )
    if image.mode.startswith("I"):
        grey = eight_bit(np.asarray(image))
        return Image.fromarray(255 - grey if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else grey)
    file.seek(0)
    page = (image.tell(), image.tell() + 1)
    _, pages = cv2.imdecodemulti(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED, None, page)
    if not pages:
        raise UnreadableError(DAMAGED)
    if image.format == "TIFF":  # OpenCV has turned it upright
        image.getexif().pop(ExifTags.Base.Orientation, None)
    colours, alpha = eight_bit(pages[0][..., 2::-1]), pages[0][..., 3:]
    return Image.fromarray(
        np.dstack([colours, eight_bit(alpha)]) if image.has_transparency_data and alpha.size else colours
    )


def _small_rgb(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:  # what is transparent is surround, and a fundus's surround is black
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return (image if image.mode == "RGB" else image.convert("RGB")).reduce(_halvings(image))
