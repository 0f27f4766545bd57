"""Find the round, lit field of a fundus photograph."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ocula_models.imaging.arrays import Floats, Pixels

SEARCH_SIZE = 192
RAYS = 120
RIM_TOLERANCE = 1.5  # pixels at the search size
MIN_RIM_SHARE = 0.25  # of the rays; cameras clip the circle's top and bottom
MIN_STEP = 0.08  # in log brightness


@dataclass(frozen=True)
class Circle:
    x: float
    y: float
    radius: float

    @classmethod
    def filling(cls, box: Sequence[float]) -> "Circle":
        x0, y0, x1, y1 = box
        return cls((x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0 + y1 - y0) / 4)

    def scaled(self, factor: float) -> "Circle":
        return Circle(self.x * factor, self.y * factor, self.radius * factor)

    def within(self, other: "Circle") -> "Circle":
        """In shares of the side of the other's bounding square."""
        moved = Circle(self.x - other.x + other.radius, self.y - other.y + other.radius, self.radius)
        return moved.scaled(0.5 / other.radius)

    def box(self, scale: float, size: tuple[int, int]) -> tuple[int, int, int, int]:
        """The part of a frame of `size` that the circle covers once it is enlarged by `scale`."""
        x, y, radius = self.x * scale, self.y * scale, self.radius * scale
        return (
            max(0, round(x - radius)),
            max(0, round(y - radius)),
            min(size[0], round(x + radius)),
            min(size[1], round(y + radius)),
        )


def find_field(pixels: Pixels) -> Circle | None:
    """Fit a circle to the sharpest drop in brightness along rays from the lit area's centre.

    A threshold would not do: a dim rim is often darker than the corners of an equalised picture.
    """
    if min(pixels.shape[:2]) < SEARCH_SIZE // 2:
        return None
    scale = max(pixels.shape[:2]) / SEARCH_SIZE
    small = cv2.resize(pixels, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_LINEAR)
    brightness = cv2.blur(np.maximum.reduce(cv2.split(small)).astype(np.float32), (3, 3))
    rim = _rim_points(brightness)
    if len(rim) < RAYS * MIN_RIM_SHARE:
        return None
    on_circle = _largest_consensus(rim, brightness.shape)
    if len(on_circle) < RAYS * MIN_RIM_SHARE:
        return None
    x, y, radius = _fit_circles(on_circle[None])[0]
    if _more_beside(brightness, x, y, radius):
        return None
    return Circle(float(x + 0.5) * scale, float(y + 0.5) * scale, float(radius - 0.5) * scale)


def _more_beside(brightness: Floats, x: float, y: float, radius: float) -> bool:
    """As in a picture of both eyes, of which one would go unread."""
    rows, columns = np.ogrid[: brightness.shape[0], : brightness.shape[1]]
    distance = np.hypot(columns - x, rows - y) / radius
    inside, beside = brightness[distance < 1], brightness[distance > 1.1]
    return bool(np.count_nonzero(beside > max(20, 0.3 * float(np.median(inside)))) > 0.4 * inside.size)


def _rim_points(brightness: Floats) -> Floats:
    lit = cv2.moments((brightness > max(12.0, 0.2 * float(brightness.max()))).astype(np.uint8))
    if lit["m00"] < 0.02 * brightness.size:
        return np.empty((0, 2))
    centre = np.array([lit["m10"], lit["m01"]]) / lit["m00"]
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    distances = np.arange(0.6 * np.sqrt(lit["m00"] / np.pi), 0.75 * SEARCH_SIZE)
    points = (centre + distances[None, :, None] * directions[:, None]).astype(np.float32)
    # Past the frame the edge pixel repeats, so the frame itself never looks like a rim.
    rays = cv2.remap(
        np.log(brightness + 10),
        points[..., 0],
        points[..., 1],
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    # A rim has nothing brighter beyond it, which an optic disc or a reflex has.
    beyond = np.maximum.accumulate(rays[:, ::-1], axis=1)[:, ::-1]
    drops = 2 * (rays[:, :-2] - rays[:, 2:]) - np.minimum(beyond[:, 2:] - rays[:, 2:], 0.05)
    found = drops.max(axis=1) > 2 * MIN_STEP
    rim: Floats = points[np.arange(RAYS), drops.argmax(axis=1) + 1][found]
    return rim.astype(np.float64)


def _largest_consensus(rim: Floats, shape: tuple[int, ...]) -> Floats:
    """The points that agree best with one plausible circle through three of them."""
    triples = np.random.default_rng(0).integers(len(rim), size=(200, 3))
    x, y, radius = _fit_circles(rim[triples]).T
    plausible = (x > 0) & (x < shape[1]) & (y > 0) & (y < shape[0])
    plausible &= (radius > 0.1 * SEARCH_SIZE) & (radius < 0.75 * SEARCH_SIZE)
    misses = np.abs(np.hypot(rim[:, 0] - x[:, None], rim[:, 1] - y[:, None]) - radius[:, None])
    agree = (misses < RIM_TOLERANCE) & plausible[:, None]
    best: Floats = rim[agree[agree.sum(axis=1).argmax()]]
    return best


def _fit_circles(points: Floats) -> Floats:
    """Least-squares (x, y, radius) for each set in sets x points x 2."""
    terms = np.concatenate([2 * points, np.ones((*points.shape[:2], 1))], axis=2)
    transposed = terms.transpose(0, 2, 1)
    # The ridge term keeps three points on one line solvable.
    solved = np.linalg.solve(
        transposed @ terms + 1e-6 * np.eye(3), transposed @ (points**2).sum(2)[..., None]
    )
    x, y, offset = solved[..., 0].T
    return np.stack([x, y, np.sqrt(np.maximum(offset + x**2 + y**2, 0))], axis=1)
