"""Tell from a file's header, whatever its name, whether it holds photographs that Ocula can read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import islice
from typing import IO

import pi_heif
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from ocula_models.imaging.described import Frame, Header, camera_time
from ocula_models.imaging.limits import DAMAGED, FileLimits, UnreadableError

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF")
REDUCED_OR_MASK = 0b101  # in a TIFF page's NewSubfileType
# Pillow's ways to say "damaged"; libheif's is the last.
FAULTS = (OSError, SyntaxError, ValueError, EOFError, TypeError, LookupError, RuntimeError)

# Every file is opened through `open_photograph`, which applies our own limit and names it.
Image.MAX_IMAGE_PIXELS = None
pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def is_dicom(file: IO[bytes]) -> bool:
    """Some exporters leave out the preamble, and start at the file's meta group or the first group after."""
    file.seek(0)
    start = file.read(132)
    return start[128:] == b"DICM" or (start[:2] in (b"\2\0", b"\x08\0") and start[3:4] == b"\0")


def read_header(file: IO[bytes], limits: FileLimits) -> Header:
    limits.check_size(file.seek(0, 2))
    if is_dicom(file):
        from ocula_models.imaging.dicom import read_dicom_header  # pydicom takes a while to import

        return read_dicom_header(file, limits)
    with open_photograph(file, limits) as image:
        media_type = "image/jpeg" if image.format == "MPO" else Image.MIME[str(image.format)]
        captured_at = _exif_time(image)
        return Header(media_type, _frames(image, limits), captured_at)


@contextmanager
def open_photograph(file: IO[bytes], limits: FileLimits, frame: int | None = None) -> Iterator[Image.Image]:
    """Open without decoding. Whatever goes wrong, here or in the block, is an `UnreadableError`."""
    file.seek(0)
    try:
        image = Image.open(file, formats=FORMATS)
        limits.check_picture(*image.size)
        if frame is not None:
            image.seek(frame)
            limits.check_picture(*image.size)
        yield image
    except UnidentifiedImageError as error:
        file.seek(0)
        if file.read(2) == b"\xff\xd8":  # it begins as a JPEG does
            raise UnreadableError(DAMAGED) from error
        raise UnreadableError("The file is not a JPEG, PNG, BMP, TIFF, WebP, HEIC or DICOM image.") from error
    except FAULTS as error:
        raise UnreadableError(DAMAGED) from error


def _frames(image: Image.Image, limits: FileLimits) -> tuple[Frame, ...]:
    if image.format == "MPO":  # its further pictures are the camera's previews
        return (Frame(),)
    if image.format != "TIFF":
        limits.check_frames(count := getattr(image, "n_frames", 1))
        return tuple(map(Frame, range(count)))
    # Pillow would count the pages by walking them all, however many there are.
    pages = islice(ImageSequence.Iterator(image), limits.max_frames + 1)
    kinds = [page.getexif().get(ExifTags.Base.NewSubfileType, 0) for page in pages]
    limits.check_frames(len(kinds))
    return tuple(Frame(index) for index, kind in enumerate(kinds) if not kind & REDUCED_OR_MASK) or (Frame(),)


def _exif_time(image: Image.Image) -> datetime | None:
    """DateTime is left alone: it is when the file was last saved."""
    if image.format == "PNG" and "exif" not in image.info:  # Pillow would decode it all to look further
        return None
    with suppress(*FAULTS):  # a faulty EXIF block costs the time, not the photograph
        tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
        written, offset = (
            str(tags.get(tag, ""))
            for tag in (ExifTags.Base.DateTimeOriginal, ExifTags.Base.OffsetTimeOriginal)
        )
        return camera_time(written, offset)
    return None
