"""Random, augmented crops with their masks, for training the segmenter."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from ocula_models.imaging.arrays import Floats, Mask, Pixels
from ocula_models.imaging.prepare import cut_square, local_contrast
from ocula_models.runtime.specs import SegmenterSpec
from ocula_models.training.examples import MASKS, Example
from ocula_models.training.pictures import open_fundus, read_mask


@dataclass(frozen=True)
class MaskedSquare:
    pixels: Pixels
    inside: Mask
    masks: Pixels  # a channel for each of MASKS, 0 to 255
    known: Floats  # for each of MASKS, 1 if it was given: a missing mask is unknown, not empty


def load_masked(example: Example, size: int) -> MaskedSquare:
    decoded, region = open_fundus(example)
    pixels = decoded.pixels
    masks = np.zeros((size, size, len(MASKS)), np.uint8)
    for name, path in example.masks.items():
        masks[..., MASKS.index(name)] = read_mask(path, pixels, region, size)
    # Vessels are drawn with strokes of no true width. Their centre lines keep the bends that strokes smear.
    vessels = MASKS.index("vessel")
    centre_lines = skeletonize(masks[..., vessels] > 100).astype(np.uint8) * 255
    masks[..., vessels] = cv2.dilate(centre_lines, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    square = cut_square(pixels, region, size)
    known = np.array([name in supervised(example) for name in MASKS], np.float32)
    return MaskedSquare(square.pixels, square.inside, masks, known)


def supervised(example: Example) -> set[str]:
    """The maps that an example teaches. A normal retina has no ridge anywhere."""
    return set(example.masks) | ({"ridge"} if example.answers.get("finding") == "normal" else set())


def random_crop(
    square: MaskedSquare, spec: SegmenterSpec, crop: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """The network's input, the target maps and each map's weight, all crop x crop x 3."""
    picture = local_contrast(
        _other_camera(square.pixels, square.inside, rng), square.inside, spec.background_sigma
    )
    centre = _point_of_interest(square, picture, rng) + rng.uniform(-0.4, 0.4, 2) * crop
    centre = np.clip(centre, 0.4 * crop, spec.size - 0.4 * crop)
    move = cv2.getRotationMatrix2D(tuple(centre), rng.uniform(0, 360), np.exp(rng.uniform(-0.25, 0.25)))
    move[:, 2] = move[:, 2] + crop / 2 - centre
    flip = rng.choice([1, -1])
    picture, masks, inside = (
        cv2.warpAffine(layer, move, (crop, crop))[:, ::flip]
        for layer in (picture, square.masks, square.inside)
    )
    gains = (np.exp(rng.uniform(-0.3, 0.3)) * rng.uniform(0.8, 1.2, 3)).astype(np.float32)
    # Outside the field nothing is there, whatever a mask's stroke says.
    targets = masks.astype(np.float32) / 255 * inside[..., None]
    return picture * gains, targets, np.broadcast_to(square.known, targets.shape)


def _point_of_interest(square: MaskedSquare, picture: Floats, rng: np.random.Generator) -> Floats:
    """Mostly the ridge; otherwise often something bright, since reflexes are what passes for one."""
    ridge = square.masks[::4, ::4, 0] > 127
    if ridge.any() and rng.random() < 0.7:
        candidates = ridge
    elif rng.random() < 0.6:
        candidates = picture[::4, ::4, 1] >= np.quantile(picture[::4, ::4, 1], 0.99)
    else:
        candidates = square.inside[::4, ::4] > 0
    point: Floats = 4.0 * rng.choice(np.argwhere(candidates))[::-1]
    return point


def _other_camera(pixels: Pixels, inside: Mask, rng: np.random.Generator) -> Pixels:
    """Vary tone, focus, noise and compression as cameras and their export filters do."""
    if rng.random() < 0.25:
        pixels = cv2.merge([cv2.equalizeHist(channel) for channel in cv2.split(pixels)])
    else:
        levels = np.linspace(0, 1, 256)[:, None] ** np.exp(
            rng.uniform(-0.4, 0.4) + rng.uniform(-0.15, 0.15, 3)
        )
        table = np.clip(255 * levels * rng.uniform(0.6, 1.15), 0, 255).astype(np.uint8)
        pixels = cv2.LUT(pixels, table[None])
    if rng.random() < 0.25:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 1.5))
    if rng.random() < 0.25:
        noise = rng.standard_normal(inside.shape, np.float32)[..., None] * np.float32(rng.uniform(0.5, 2))
        pixels = np.clip(pixels + noise, 0, 255).astype(np.uint8)
    if rng.random() < 0.2:
        _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 95))])
        pixels = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return pixels
