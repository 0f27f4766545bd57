"""Pictures for tests: drawn ones, and real ones where the data folder is present."""

import csv
import hashlib
import io
import os
from functools import cache, partial
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from ocula.demo.drawing import draw_eye
from ocula_models.runtime.cascade import Source
from ocula_models.runtime.referral import refer

DATA = Path(os.environ.get("OCULA_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
needs_photographs = pytest.mark.skipif(not DATA.is_dir(), reason="no real photographs: set OCULA_TEST_DATA")
DRAWN = {"healthy": {"seed": 6}, "other": {"seed": 8}, "ridge": {"seed": 2, "ridge": 1, "winding": 1}}


@cache
def drawn(name):
    """Five views: posterior, temporal, superior, inferior, nasal."""
    return list(draw_eye("right", **DRAWN[name]).values())


def drawn_digests():
    return frozenset(hashlib.sha256(jpeg).hexdigest() for name in DRAWN for jpeg in drawn(name))


def rows(source):
    with (DATA / source / "labels.csv").open() as table:
        return list(csv.DictReader(table))


def real(source, **wanted):
    return [DATA / source / row["file"] for row in rows(source) if wanted.items() <= row.items()]


def encode(picture, kind="PNG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(buffer, kind, **options)
    return buffer.getvalue()


def pixels_of(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))


def blank(level=0):
    return encode(np.full((480, 640, 3), level, np.uint8))


def turned(pixels, degrees):
    """On a frame large enough to lose nothing."""
    return np.asarray(Image.fromarray(pixels).rotate(degrees, Image.Resampling.BICUBIC, expand=True))


def other_things(*, with_retina=True):
    """Pictures of no eye, each also in a fundus camera's outline."""
    field = cv2.circle(np.zeros((480, 640, 1), np.uint8), (320, 240), 300, 1, cv2.FILLED)
    names = ["astronaut.png", "chelsea.png", "coffee.png", "page.png", "ihc.png", "rocket.jpg"]
    names += ["retina.jpg"] * with_retina
    things = [
        cv2.resize(pixels_of((files("skimage") / "data" / name).read_bytes()), (640, 480)) for name in names
    ]
    things += [
        np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8),
        np.full((480, 640, 3), (200, 110, 60), np.uint8),
    ]
    return [blank(0), blank(255), *map(encode, things), *(encode(thing * field) for thing in things)]


def examine(cascade, contents, *, previews=False, **options):
    contents = [each.read_bytes() if isinstance(each, Path) else each for each in contents]
    sources = [Source(f"{n}.jpg", partial(io.BytesIO, each), **options) for n, each in enumerate(contents)]
    return cascade.examine(sources, previews=previews)


def case_of(cascade, content, **options):
    """One photograph as a case of its own."""
    assessment = cascade.assess(examine(cascade, [content], **options))
    return refer(cascade.program, assessment, eye=None, unread_photographs=0)
