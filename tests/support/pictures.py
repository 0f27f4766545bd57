"""Pictures for tests: drawn ones, and real ones where the data folder is present."""

import csv
import hashlib
import io
import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ocula.demo.drawing import draw_eye
from ocula_models.runtime.cascade import Source
from ocula_models.runtime.referral import refer

DATA = Path(os.environ.get("OCULA_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
needs_photographs = pytest.mark.skipif(not DATA.is_dir(), reason="no real photographs: set OCULA_TEST_DATA")
PATCHES = np.kron(
    np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8), np.ones((32, 32, 1), np.uint8)
)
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


def examine(cascade, contents, *, previews=False, **options):
    contents = [each.read_bytes() if isinstance(each, Path) else each for each in contents]
    sources = [Source(f"{n}.jpg", partial(io.BytesIO, each), **options) for n, each in enumerate(contents)]
    return cascade.examine(sources, previews=previews)


def case_of(cascade, content, **options):
    """One photograph as a case of its own."""
    assessment = cascade.assess(examine(cascade, [content], **options))
    return refer(cascade.program, assessment, eye=None, unread_photographs=0)


DISEASED = {
    "rop": ("infant-fundus", {"label_source": "ridge-mask"}),
    "plus": ("infant-plus", {"label": "plus"}),
    "pediatric-cataract": ("lens-area", {"area": "limited"}),
    "fundus-cataract": ("cataract-severity", {"score": "6.0"}),
    "cornea": ("cornea", {"label": "keratitis", "quality": "usual"}),
}


def diseased(name):
    source, wanted = DISEASED[name]
    return real(source, **wanted)[:2]
