"""Tell from a file's first bytes whether it is a photograph that Ocula can read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from PIL import Image, UnidentifiedImageError

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
MIB = 1 << 20

# Every file is opened through `open_photograph`, which applies our own limit and names it.
Image.MAX_IMAGE_PIXELS = None


class UnreadableError(Exception):
    """The file cannot be read. The message names the cause, for the person who sent it."""


@dataclass(frozen=True)
class FileLimits:
    max_bytes: int = 100 * MIB
    max_megapixels: int = 210

    def check_size(self, size: int) -> None:
        if size == 0:
            raise UnreadableError("The file is empty.")
        if size > self.max_bytes:
            raise UnreadableError(f"The file is larger than the limit of {self.max_bytes / MIB:g} MiB.")


@contextmanager
def open_photograph(file: IO[bytes], limits: FileLimits) -> Iterator[Image.Image]:
    """Open without decoding. Whatever goes wrong, here or in the block, is an `UnreadableError`."""
    limits.check_size(file.seek(0, 2))
    file.seek(0)
    try:
        image = Image.open(file, formats=FORMATS)
        if image.width * image.height > limits.max_megapixels * 1_000_000:
            raise UnreadableError(
                f"The picture is {image.width} x {image.height} pixels, "
                f"past the limit of {limits.max_megapixels} megapixels."
            )
        # A camera's MPO holds previews of one picture; other frames could be other views, or the other eye.
        if image.format != "MPO" and getattr(image, "is_animated", False):
            raise UnreadableError("The file holds several pictures. Save each as a file of its own.")
        yield image
    except UnidentifiedImageError as error:
        raise UnreadableError("The file is not a JPEG, PNG, BMP, TIFF or WebP image.") from error
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:  # Pillow's ways to say "damaged"
        raise UnreadableError("The file is cut short or damaged.") from error


def read_media_type(file: IO[bytes], limits: FileLimits) -> str:
    with open_photograph(file, limits) as image:
        return "image/jpeg" if image.format == "MPO" else Image.MIME[str(image.format)]
