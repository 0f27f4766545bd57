"""Draw pictures that resemble an infant's fundus. Each is labelled as drawn."""

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.sides import Eye

WIDTH, HEIGHT, RADIUS = 960, 720, 450
RETINA = 2000  # side of the whole retina, from which views are cut
DISC = np.array([RETINA / 2 + 120, RETINA / 2])
# How far each view's centre lies from the disc of a right eye.
VIEWS = {
    "posterior": (-90, 0),
    "temporal": (-390, 10),
    "superior": (-60, -250),
    "inferior": (-60, 250),
    "nasal": (260, 0),
}


def draw_eye(eye: Eye, *, seed: int, ridge: float = 0, winding: float = 0) -> dict[str, bytes]:
    """A JPEG of each view. `ridge` and `winding` run from 0, none, to 1."""
    rng = np.random.default_rng(seed)
    retina = _retina(rng, ridge, winding)
    return {
        name: _photograph(retina, DISC + shift, mirrored=eye == "left", rng=rng)
        for name, shift in VIEWS.items()
    }


def _retina(rng: np.random.Generator, ridge: float, winding: float) -> Pixels:
    reach = 600 if ridge else 900
    mottle = sum(
        cv2.resize(rng.standard_normal((n, n), np.float32), (RETINA,) * 2, interpolation=cv2.INTER_CUBIC)
        * gain
        for n, gain in ((8, 4), (120, 0.8))
    )
    colour = np.array([60, 112, 196], np.float32) + rng.uniform(-14, 14, 3).astype(np.float32)
    retina = colour + np.asarray(mottle)[..., None]
    vessels = np.zeros((RETINA, RETINA), np.uint8)
    for angle in (0.35, 0.95, 1.6, 2.1, 2.45, -0.35, -0.95, -1.6, -2.1, -2.45):
        _vessel(
            vessels,
            rng,
            DISC,
            angle + rng.normal(0, 0.07),
            width=4.5 + 2 * winding,
            reach=reach,
            winding=winding,
        )
    marks = np.zeros_like(vessels)
    if ridge:
        angles = np.linspace(2.3, 4.0, 200)
        distances = reach + 12 * np.sin(9 * angles) + 4 * np.sin(31 * angles)
        line = DISC + distances[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        cv2.polylines(
            marks, [line.astype(np.int32)], False, int(50 + 50 * ridge), int(6 + 16 * ridge), cv2.LINE_AA
        )
    cv2.ellipse(marks, (int(DISC[0]), int(DISC[1])), (24, 30), 0, 0, 360, 255, cv2.FILLED)
    retina += cv2.GaussianBlur(marks, (0, 0), 3)[..., None] * np.array([0.3, 0.36, 0.22], np.float32)
    retina -= cv2.GaussianBlur(vessels, (0, 0), 1.3)[..., None] * np.array([0.08, 0.17, 0.1], np.float32)
    return np.asarray(np.clip(retina, 0, 255).astype(np.uint8))


def _vessel(
    canvas: Pixels,
    rng: np.random.Generator,
    point: Floats,
    angle: float,
    *,
    width: float,
    reach: float,
    winding: float,
) -> None:
    phase, bend = rng.uniform(0, 6), rng.normal(0, 0.004)
    while width > 1 and np.hypot(*(point - DISC)) < reach - 10:
        phase += rng.uniform(0.2, 0.5)
        angle += bend + rng.normal(0, 0.02)
        heading = angle + (0.08 + 0.9 * winding) * np.sin(phase)
        after = point + 5 * np.array([np.cos(heading), np.sin(heading)])
        start, end = (tuple((8 * each).astype(int).tolist()) for each in (point, after))
        cv2.line(canvas, start, end, int(min(255, 70 + 42 * width)), round(width), cv2.LINE_AA, 3)
        point, width = after, width - 0.018
        if rng.random() < 0.022:
            _vessel(
                canvas,
                rng,
                point,
                angle + rng.choice([-0.6, 0.6]),
                width=0.65 * width,
                reach=reach,
                winding=winding,
            )


def _photograph(retina: Pixels, centre: Floats, *, mirrored: bool, rng: np.random.Generator) -> bytes:
    view = cv2.getRectSubPix(retina, (WIDTH, HEIGHT), (float(centre[0]), float(centre[1])))[
        :, :: -1 if mirrored else 1
    ]
    rows, columns = np.ogrid[:HEIGHT, :WIDTH]
    distance = np.hypot(columns - WIDTH / 2, rows - HEIGHT / 2) / RADIUS
    light = (1 - 0.35 * distance**2) * np.clip((1 - distance) * RADIUS / 2, 0, 1)
    noisy = view + rng.standard_normal((HEIGHT, WIDTH, 1), np.float32)
    picture = np.clip(noisy * light[..., None], 0, 255).astype(np.uint8)
    cv2.putText(picture, "DRAWN", (12, 36), cv2.FONT_HERSHEY_SIMPLEX, 1, (200, 200, 200), 2, cv2.LINE_AA)
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
