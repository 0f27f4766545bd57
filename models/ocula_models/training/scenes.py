"""What the makers of a locator's training pictures share."""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels

# A square picture, its two maps (size x size x 2), and for each map 1 if it is known.
Scene = tuple[Pixels, Floats, Floats]


def vary_light(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None] / 255
    values = np.clip(grey + (pixels / 255 - grey) * rng.uniform(0.4, 1.2), 0, 1)
    values = values ** np.exp(rng.uniform(-0.5, 0.4)) * rng.uniform(0.7, 1.5) * rng.uniform(0.87, 1.13, 3)
    varied: Pixels = (255 * np.clip(values, 0, 1)).astype(np.uint8)
    return cv2.GaussianBlur(varied, (0, 0), rng.uniform(0.5, 1.5)) if rng.random() < 0.2 else varied


def ellipse(box: Floats, shape: tuple[int, ...]) -> Floats:
    centre, radii = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) / 2
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    distance = np.hypot((columns + 0.5 - centre[0]) / radii[0], (rows + 0.5 - centre[1]) / radii[1])
    inside: Floats = np.clip((1 - distance) * radii.min() + 0.5, 0, 1).astype(np.float32)
    return inside
