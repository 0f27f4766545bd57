"""Random fundus pictures with their disc, as wide or narrow as cameras and phones give them, with glare."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.prepare import resample
from ocula_models.training.examples import Example
from ocula_models.training.pictures import open_fundus, read_mask
from ocula_models.training.scenes import Scene, ellipse, vary_light

KEPT_SIZE = 448
WIDEST_DISC = 0.2  # as a share of the field's diameter


@dataclass(frozen=True)
class MarkedField:
    pixels: Pixels
    disc: Floats


class FundusScenes:
    NEEDS = "a disc_mask or a disc_box"

    def __init__(self, examples: Sequence[Example]) -> None:
        self._fields = [_marked(example) for example in examples]
        # Infants' discs are the faint ones, and the fewest.
        weights = np.array([3.0 if "disc" in example.masks else 1.0 for example in examples])
        self._chances = weights / weights.sum()

    @staticmethod
    def teaches(example: Example) -> bool:
        return example.no_disc or "disc" in example.masks or "disc" in example.boxes

    def draw(self, size: int, rng: np.random.Generator) -> Scene:
        field = self._fields[rng.choice(len(self._fields), p=self._chances)]
        move = _view(field, size, rng)
        picture, disc = (cv2.warpAffine(layer, move, (size, size)) for layer in (field.pixels, field.disc))
        picture = vary_light(picture, rng).astype(np.float32)
        if rng.random() < 0.4:
            picture = _with_pinker_disc(picture, disc, rng)
        glare = np.zeros_like(disc)
        if rng.random() < 0.15:  # some export filters equalise each channel
            picture = np.dstack([cv2.equalizeHist(each) for each in cv2.split(picture.astype(np.uint8))])
        elif rng.random() < 0.6:
            picture, glare = _through_a_lens(_vignetted(picture, rng), disc, rng)
        rim = rng.uniform(-0.02, 0.08) * size
        inside = ellipse(np.array([rim, rim, size - rim, size - rim]), (size, size))
        picture = picture * inside[..., None] + (1 - inside[..., None]) * rng.choice([0, 0, 15, 30])
        maps = np.dstack([disc, glare]) * inside[..., None]
        return np.clip(picture, 0, 255).astype(np.uint8), maps, np.ones(2, np.float32)


def _marked(example: Example) -> MarkedField:
    decoded, field = open_fundus(example)
    disc = np.zeros((KEPT_SIZE, KEPT_SIZE), np.float32)
    if "disc" in example.masks:
        disc += read_mask(example.masks["disc"], decoded.pixels, field, KEPT_SIZE) / 255
    elif "disc" in example.boxes:
        box = np.array(example.boxes["disc"]) / decoded.scale
        disc += resample(ellipse(box, decoded.pixels.shape[:2]), field, KEPT_SIZE)
    return MarkedField(cv2.blur(resample(decoded.pixels, field, KEPT_SIZE), (2, 2)), disc)


def _view(field: MarkedField, size: int, rng: np.random.Generator) -> Floats:
    """All of the field, or a round part of it as a narrower lens would show."""
    diameter = 2 * np.sqrt(field.disc.mean() / np.pi)
    most = np.clip(WIDEST_DISC / max(diameter, 1e-6), 1, 2.5)
    zoom = 1 if rng.random() < 0.4 else np.exp(rng.uniform(0, np.log(most)))
    angle = rng.uniform(0, 2 * np.pi)
    shift = KEPT_SIZE / 2 * (1 - 1 / zoom) * np.sqrt(rng.random()) * np.array([np.cos(angle), np.sin(angle)])
    if diameter and zoom > 1.2 and rng.random() < 0.3:  # with the disc at the edge of the view
        disc = np.argwhere(field.disc).mean(axis=0)[::-1] - KEPT_SIZE / 2
        away = disc / (np.hypot(*disc) + 1e-6)
        shift = disc - away * KEPT_SIZE / 2 / zoom * rng.uniform(0.6, 0.88)
    linear = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), zoom * size / KEPT_SIZE)[:, :2]
    linear = linear * (rng.choice([1, -1]), 1)
    return np.column_stack([linear, size / 2 - linear @ (KEPT_SIZE / 2 + shift)])


def _with_pinker_disc(picture: Floats, disc: Floats, rng: np.random.Generator) -> Floats:
    """In dim light a disc differs from the retina around it in red alone."""
    around = cv2.GaussianBlur(disc, (0, 0), 0.03 * len(disc))
    inner, outer = (
        np.tensordot(each, picture, 2) / (each.sum() + 1e-6) for each in (disc, around * (1 - disc))
    )
    taken = np.maximum(inner - outer, 0) * rng.uniform((0, 0.6, 0.5), (0.4, 1.1, 1))
    pinker: Floats = np.maximum(picture - cv2.GaussianBlur(disc, (0, 0), 2)[..., None] * taken, 0)
    return pinker


def _vignetted(picture: Floats, rng: np.random.Generator) -> Floats:
    """The pupil's edge shades the field's, with a blue or yellow fringe."""
    size = len(picture)
    centre, radius = rng.uniform(0.44, 0.56, 2) * size, rng.uniform(0.38, 0.55) * size
    lit = ellipse(np.concatenate([centre - radius, centre + radius]), (size, size))
    lit = np.atleast_3d(cv2.GaussianBlur(lit, (0, 0), rng.uniform(0.01, 0.04) * size))
    fringe = np.array([(0.2, 0.6, 1), (0.6, 0.7, 1), (1, 0.8, 0.2)])[rng.integers(3)] * rng.uniform(0, 120)
    shaded: Floats = picture * (lit + (1 - lit) * rng.uniform(0.1, 0.7)) + (1 - lit) * fringe
    return shaded


def _through_a_lens(picture: Floats, disc: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Dimmer and hazier, with the room's windows and lamps mirrored in the glass."""
    size = len(picture)
    glare: Floats = np.zeros((size, size), np.float32)
    for _ in range(rng.integers(1, 7)):
        centre, extent = rng.uniform(0.05, 0.95, 2) * size, rng.uniform(0.012, 0.12, 2) * size
        if disc.any() and rng.random() < 0.15:  # beside the disc, where it misleads most
            centre = np.argwhere(disc).mean(axis=0)[::-1] + rng.normal(0, 0.1, 2) * size
        box = (centre.tolist(), extent.tolist(), rng.uniform(0, 180))
        shape = np.zeros_like(glare)
        if rng.random() < 0.5:
            cv2.ellipse(shape, box, 1, cv2.FILLED)
        else:
            cv2.fillConvexPoly(shape, cv2.boxPoints(box).astype(np.int32), 1)
            shape[:: rng.integers(4, 14)] *= 0.2  # the bars between panes
            shape[:, :: rng.integers(4, 14)] *= 0.2
        glare = np.maximum(glare, shape * np.exp(rng.uniform(np.log(0.07), 0)))
    dust = rng.random(glare.shape) < rng.choice([0, 0.002, 0.01])
    glare[dust] = rng.uniform(0.1, 0.6)
    glare = cv2.GaussianBlur(glare, (0, 0), rng.uniform(0.4, 2))
    haze = cv2.resize(rng.random((4, 4, 1), np.float32) ** 3, (size, size), interpolation=cv2.INTER_CUBIC)
    light = (255 * glare + rng.uniform(0, 50) * haze)[..., None] * rng.uniform((0.6, 0.8, 0.8), (1, 1, 1.2))
    dimmed = picture * rng.uniform(0.35, 1) * rng.uniform((0.75, 0.9, 0.6), (1, 1.25, 1.1))
    noise = rng.standard_normal(picture.shape, np.float32) * rng.uniform(0, 3)
    return dimmed + light + noise, (glare > 0.05).astype(np.float32)
