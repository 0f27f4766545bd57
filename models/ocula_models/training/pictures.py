"""Open a training photograph and its masks."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ocula_models.imaging.arrays import Pixels
from ocula_models.imaging.decode import Decoded, decode
from ocula_models.imaging.field import Circle
from ocula_models.imaging.header import open_photograph
from ocula_models.imaging.limits import FileLimits, UnreadableError
from ocula_models.imaging.phone import find_any_field
from ocula_models.imaging.prepare import middle_of, resample, whole_frame
from ocula_models.runtime.reader import Reader
from ocula_models.training.examples import Example
from ocula_models.training.recipe import TrainingError


def open_example(example: Example) -> Decoded:
    try:
        with example.path.open("rb") as file:
            return decode(file, FileLimits())
    except UnreadableError as error:
        raise TrainingError(f"{example.path}: {error}") from error


def locate(example: Example, reader: Reader) -> tuple[Decoded, Circle]:
    decoded = open_example(example)
    region = whole_frame(decoded.pixels) if example.cropped else reader.locate(decoded.pixels)
    if example.other_kind not in (None, reader.program.reads) and reader.program.is_fundus:
        clipped = int(example.digest, 16) % 2 == 0
        pixels, region = _as_if_from_a_fundus_camera(decoded.pixels, region, clipped=clipped)
        return replace(decoded, pixels=pixels), region
    if region is None and not example.other_kind:
        raise TrainingError(f"{example.path}: {reader.program.not_located}")
    return decoded, region or whole_frame(decoded.pixels)


def open_fundus(example: Example) -> tuple[Decoded, Circle]:
    decoded = open_example(example)
    if (field := find_any_field(decoded.pixels)) is None:
        raise TrainingError(f"{example.path}: No round fundus field was found.")
    return decoded, field


def _as_if_from_a_fundus_camera(
    pixels: Pixels, region: Circle | None, *, clipped: bool
) -> tuple[Pixels, Circle]:
    """Give other kinds the outlines that infants' photographs have, or the check would learn the outline."""
    region = region or middle_of(pixels)
    if clipped:
        kept = np.abs(np.arange(len(pixels)) - region.y) < 0.78 * region.radius
        pixels = pixels * kept[:, None, None]
    return pixels, region


def read_mask(path: Path, pixels: Pixels, region: Circle, size: int) -> Pixels:
    """The mask, 0 to 255, laid over the region's square as the photograph is."""
    try:
        with path.open("rb") as file, open_photograph(file, FileLimits()) as image:
            grey = np.asarray(image.convert("L"))
    except UnreadableError as error:
        raise TrainingError(f"{path}: {error}") from error
    mask = (grey > grey.max() // 2).astype(np.uint8) * 255  # saved as 0 and 255, or as 0 and 1
    return resample(cv2.resize(mask, pixels.shape[1::-1], interpolation=cv2.INTER_AREA), region, size)
