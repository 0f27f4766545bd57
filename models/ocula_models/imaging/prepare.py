"""Turn a located region into a network's input. Training and serving both call this."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Mask, Pixels
from ocula_models.imaging.field import Circle

RIM_MARGIN = 0.025  # of the radius: the camera's bright rim looks like a ridge
BLACK = 8
BACKGROUND_STRIDE = 8
IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
IMAGENET_SPREAD = np.array([58.395, 57.12, 57.375], np.float32)


@dataclass(frozen=True)
class Square:
    """The region of interest at the network's size."""

    pixels: Pixels
    inside: Mask
    reach: float = 1  # half the side, over the region's radius
    zoom: float = 1  # pixels here for each pixel of the decoded photograph
    disc: Circle | None = None  # in shares of the side, where a locator found it


def whole_frame(pixels: Pixels) -> Circle:
    height, width = pixels.shape[:2]
    return Circle(width / 2, height / 2, max(width, height) / 2)


def middle_of(pixels: Pixels) -> Circle:
    """Where a fundus camera's field would be."""
    frame = whole_frame(pixels)
    return Circle(frame.x, frame.y, (frame.x + frame.y) / 2)


def resample(picture: Pixels, region: Circle, size: int) -> Pixels:
    """The region's bounding square at `size`, black where it passes the frame."""
    zoom = size / (2 * region.radius)
    if zoom < 0.75:  # warping alone would alias thin vessels
        picture = cv2.GaussianBlur(picture, (0, 0), 0.35 / zoom)
    left, top = ((region.radius - centre + 0.5) * zoom - 0.5 for centre in (region.x, region.y))
    return cv2.warpAffine(picture, np.array([[zoom, 0, left], [0, zoom, top]]), (size, size))


def plain_square(pixels: Pixels, region: Circle, size: int, reach: float = 1) -> Square:
    covered = Circle(region.x, region.y, region.radius * reach)
    inside = np.zeros((size, size), np.uint8)
    cv2.circle(inside, (size // 2, size // 2), round(size / 2 / reach * (1 - RIM_MARGIN)), 1, cv2.FILLED)
    zoom = size / (2 * covered.radius)
    for lines, centre, length in zip((inside, inside.T), (region.y, region.x), pixels.shape, strict=False):
        places = (np.arange(size) + 0.5 - size / 2) / zoom + centre
        lines[(places < 1 / zoom) | (places > length - 1 / zoom)] = 0  # past the frame
    return Square(resample(pixels, covered, size), inside, reach, zoom)


def cut_square(pixels: Pixels, region: Circle, size: int, reach: float = 1) -> Square:
    """A fundus. The frame or a black bar may clip its circle, and their edges must not count as picture."""
    square = plain_square(pixels, region, size, reach)
    lit = (cv2.inRange(square.pixels, np.zeros(3), np.full(3, float(BLACK))) == 0).astype(np.uint8)
    return replace(square, inside=cv2.bitwise_and(square.inside, cv2.erode(lit, np.ones((7, 7), np.uint8))))


def local_contrast(pixels: Pixels, inside: Mask, background_sigma: float) -> Floats:
    """Remove lighting, colour cast and contrast, which differ by camera and say nothing of disease.

    `background_sigma` is a share of the side. The result is height x width x 3, zero outside the field.
    """
    size = pixels.shape[0]
    coarse = (size // BACKGROUND_STRIDE,) * 2
    values = cv2.bitwise_and(pixels, pixels, mask=inside).astype(np.float32)

    def smooth(picture: Floats) -> Floats:
        shrunk = cv2.resize(picture, coarse, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(shrunk, (0, 0), background_sigma * coarse[0])

    background = smooth(values) / (smooth(inside.astype(np.float32))[..., None] + 1e-4)
    detail = np.zeros_like(values)
    cv2.subtract(values, cv2.resize(background, (size, size)), detail, inside)
    sample = np.abs(detail[::4, ::4][inside[::4, ::4] > 0])
    typical = sample.mean(axis=0) if len(sample) else np.zeros(3)
    # Half of each divisor is shared, so that a nearly empty channel's noise is not blown up.
    gain = 0.6 / (0.5 * typical + 0.5 * typical.mean() + 0.3)
    scaled: Floats = cv2.transform(detail, np.diag(gain))
    return np.clip(scaled, -5, 5, out=scaled)


def standardise(pixels: Pixels) -> Floats:
    """As the pictures were from which the pretrained trunks learnt."""
    return (pixels.astype(np.float32) - IMAGENET_MEAN) / IMAGENET_SPREAD
