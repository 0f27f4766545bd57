"""Other photographs that the same eye might have given, for fitting a head on few."""

from collections.abc import Callable, Collection

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.field import Circle
from ocula_models.training.recipe import Flaw

SPECULAR = 235  # a lamp's reflex clips every channel


def vary(
    pixels: Pixels, region: Circle, flaws: Collection[Flaw], rng: np.random.Generator, *, mirrored: bool
) -> tuple[Pixels, Circle]:
    """The region is moved as a locator might have, and each flaw is added about half the time."""
    x, y = (region.x, region.y) + rng.uniform(-0.05, 0.05, 2) * region.radius
    region = Circle(x, y, region.radius * rng.uniform(0.94, 1.06))
    for flaw in flaws:
        if rng.random() < 0.5:
            pixels = FLAWS[flaw](pixels, region, rng)
    if mirrored:
        return cv2.flip(pixels, 1), Circle(pixels.shape[1] - region.x, region.y, region.radius)
    return pixels, region


def without_opacity(pixels: Pixels, opacity: Circle) -> Pixels:
    """A clear lens from the very camera that took a cataract: the opacity painted out, the reflexes kept."""
    hole = cv2.circle(
        np.zeros(pixels.shape[:2], np.uint8),
        (round(opacity.x), round(opacity.y)),
        round(opacity.radius),
        1,
        -1,
    )
    _, blobs = cv2.connectedComponents((pixels.min(axis=2) > SPECULAR).astype(np.uint8))
    # A white blob that lies wholly in the circle may be the opacity itself.
    reflexes = np.isin(blobs, np.unique(blobs[hole == 0])) & (blobs > 0)
    glow = cv2.dilate(reflexes.astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9)))
    # The darker pixels around the hole fill it, or a reflex's halo and the lid would bleed in.
    brightness: Floats = pixels.max(axis=2).astype(np.float32)
    above = np.maximum(brightness - np.median(brightness), 0)
    known = ((hole == 0) * np.exp(-above / 4))[..., None]
    sigma = opacity.radius / 3
    surround = cv2.GaussianBlur(pixels * known, (0, 0), sigma)
    surround = surround / (np.atleast_3d(cv2.GaussianBlur(known, (0, 0), sigma)) + 1e-12)
    # Without grain, the patch would be the one smooth place in the picture.
    grain = np.random.default_rng(0).normal(0, 0.8, (*hole.shape, 1))
    cover = np.atleast_3d(cv2.GaussianBlur((hole > glow).astype(np.float32), (0, 0), 2))
    painted: Pixels = np.clip(pixels + cover * (surround + grain - pixels), 0, 255).round().astype(np.uint8)
    return painted


def _blur(pixels: Pixels, region: Circle, rng: np.random.Generator) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), region.radius * rng.uniform(0.004, 0.025))


def _glare(pixels: Pixels, region: Circle, rng: np.random.Generator) -> Pixels:
    centre = (region.x, region.y) + rng.uniform(-0.6, 0.6, 2) * region.radius
    axes = rng.uniform(0.06, 0.25, 2) * region.radius
    spot = np.zeros(pixels.shape[:2], np.float32)
    cv2.ellipse(spot, (centre.tolist(), axes.tolist(), rng.uniform(0, 180)), 1, cv2.FILLED)
    spot = np.minimum(1.5 * cv2.GaussianBlur(spot, (0, 0), 0.015 * region.radius), 1)
    lit: Pixels = (pixels + spot[..., None] * (255 - pixels)).astype(np.uint8)
    return lit


def _exposure(pixels: Pixels, region: Circle, rng: np.random.Generator) -> Pixels:
    gains = np.exp(rng.uniform(-0.5, 0.35)) * rng.uniform(0.93, 1.07, 3)
    return cv2.LUT(pixels, np.clip(np.arange(256)[:, None] * gains, 0, 255).astype(np.uint8)[None])


def _compression(pixels: Pixels, region: Circle, rng: np.random.Generator) -> Pixels:
    """Sets differ in resolution and in JPEG quality, by which a head could tell them apart."""
    zoom = min(1, rng.uniform(180, 300) / region.radius)
    small = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(75, 95))])
    spoilt = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
    return cv2.resize(spoilt, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)


FLAWS: dict[Flaw, Callable[[Pixels, Circle, np.random.Generator], Pixels]] = {
    "blur": _blur,
    "glare": _glare,
    "exposure": _exposure,
    "compression": _compression,
}
