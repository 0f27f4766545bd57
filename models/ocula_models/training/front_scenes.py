"""Random pictures of the front of an eye, with their lens and cornea, for training the locator.

Public whole-eye photographs mostly show adults with small pupils. So lens crops are laid into them,
which gives the wide pupils and the white or speckled lenses that a children's clinic sees.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.training.examples import Example
from ocula_models.training.pictures import open_example
from ocula_models.training.scenes import Scene, ellipse, vary_light

CORNEA_PIXELS = 140  # the diameter at which an eye is kept in memory
MARGIN = 30  # room for a cornea that passes the frame
FRAME_SHAPES = (1.0, 0.75, 0.75, 2 / 3, 2 / 3, 9 / 16)
CROP_SHARE = 0.1  # of the scenes are a lens crop alone, since users send those too


@dataclass(frozen=True)
class BoxedEye:
    pixels: Pixels
    lens: Floats | None  # x0, y0, x1, y1 around an ellipse; None where the pupil cannot be made out
    cornea: Floats


class FrontScenes:
    NEEDS = "a cornea_box"

    def __init__(self, examples: Sequence[Example]) -> None:
        self._eyes = [_boxed(example) for example in examples if "cornea" in example.boxes]
        self._crops = [
            cv2.resize(open_example(example).pixels, (CORNEA_PIXELS,) * 2, interpolation=cv2.INTER_AREA)
            for example in examples
            if example.cropped
        ]

    @staticmethod
    def teaches(example: Example) -> bool:
        return example.cropped or "cornea" in example.boxes

    def draw(self, size: int, rng: np.random.Generator) -> Scene:
        return _scene(self._eyes, self._crops, size, rng)


def _boxed(example: Example) -> BoxedEye:
    decoded = open_example(example)
    x0, _, x1, _ = example.boxes["cornea"]
    zoom = CORNEA_PIXELS / (x1 - x0)
    shrink = zoom * decoded.scale
    pixels = cv2.resize(decoded.pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    pixels = np.pad(pixels, ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)), "edge")
    boxes = {name: np.array(box) * zoom + MARGIN for name, box in example.boxes.items()}
    return BoxedEye(pixels, boxes.get("lens"), boxes["cornea"])


def _scene(eyes: Sequence[BoxedEye], crops: Sequence[Pixels], size: int, rng: np.random.Generator) -> Scene:
    if crops and rng.random() < CROP_SHARE:
        picture = cv2.resize(crops[rng.choice(len(crops))], (size, size), interpolation=cv2.INTER_AREA)
        lens = ellipse(np.array([0, 0, size, size]), (size, size))
        return vary_light(picture, rng), np.dstack([lens, lens]), np.array([1, 0], np.float32)
    eye = eyes[rng.choice(len(eyes))]
    picture, box = eye.pixels, eye.lens
    cornea = ellipse(eye.cornea, picture.shape[:2])
    if rng.random() < 0.4:  # a dark iris, which hardly differs from the pupil
        shade = cv2.blur(cornea, (9, 9))[..., None] * rng.uniform(0.2, 0.65) * np.array([1.2, 1, 0.8])
        picture = (picture * (1 - shade)).astype(np.uint8)
    if crops and rng.random() < (0.6 if box is not None else 0.9):
        picture, box = _with_lens(picture, eye, crops[rng.choice(len(crops))], rng)
    lens = ellipse(box, picture.shape[:2]) if box is not None else np.zeros_like(cornea)
    move = _placement(eye.cornea, size, rng)
    picture = cv2.warpAffine(picture, move, (size, size), borderMode=cv2.BORDER_REPLICATE)
    maps = cv2.warpAffine(np.dstack([lens, cornea]), move, (size, size))
    picture = vary_light(picture, rng)
    bar = round(size * (1 - rng.choice(FRAME_SHAPES)) / 2)
    frame = picture if rng.random() < 0.85 else picture.swapaxes(0, 1)
    frame[:bar] = frame[size - bar :] = 0
    return picture, maps, np.array([box is not None, 1], np.float32)


def _with_lens(
    picture: Pixels, eye: BoxedEye, crop: Pixels, rng: np.random.Generator
) -> tuple[Pixels, Floats]:
    own = eye.cornea if eye.lens is None else eye.lens
    radii = (eye.cornea[2:] - eye.cornea[:2]) / 2 * rng.uniform(0.35, 0.8)
    if eye.lens is not None:  # it must hide the eye's own pupil
        radii = np.maximum(radii, (own[2:] - own[:2]) / 2 * 1.08)
    centre = (own[:2] + own[2:]) / 2
    box = np.concatenate([centre - radii, centre + radii])
    move = np.column_stack([np.diag(2 * radii / crop.shape[1::-1]), box[:2]])
    laid = cv2.warpAffine(crop, move, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    cover = cv2.GaussianBlur(ellipse(box, picture.shape[:2]), (0, 0), rng.uniform(0.6, 3))
    if rng.random() < 0.6:  # keep what is much brighter than the iris, which is a lid or a reflex
        brightness = cv2.blur(picture.max(axis=2), (5, 5)).astype(np.float32)
        iris = np.median(brightness[ellipse(eye.cornea, picture.shape[:2]) > 0.5])
        outside_pupil = 1 - ellipse(own, picture.shape[:2]) * (eye.lens is not None)
        cover *= 1 - np.clip((brightness - iris - 50) / 30, 0, 1) * outside_pupil
    return (picture + cover[..., None] * (laid.astype(np.float32) - picture)).astype(np.uint8), box


def _placement(cornea: Floats, size: int, rng: np.random.Generator) -> Floats:
    radii = (cornea[2:] - cornea[:2]) / 2
    if rng.random() < 0.2:  # keep a stretched photograph's shape
        radii = np.full(2, np.sqrt(radii.prod()))
    zoom = size * np.exp(rng.uniform(np.log(0.13), np.log(0.5))) / radii * rng.uniform(0.94, 1.06, 2)
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 12), 1)[:, :2]
    linear = turn @ np.diag(zoom * rng.choice([1, -1], 2))
    target = size * (0.5 + rng.uniform(-1, 1, 2) * (0.16, 0.12))
    return np.column_stack([linear, target - linear @ (cornea[:2] + cornea[2:]) / 2])
