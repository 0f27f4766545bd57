"""Pictures for tests: drawn ones, and real ones where the data folder is present."""

import csv
import hashlib
import io
import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ocula.demo.drawing import draw_eye

DATA = Path(os.environ.get("OCULA_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
needs_photographs = pytest.mark.skipif(not DATA.is_dir(), reason="no real photographs: set OCULA_TEST_DATA")
DRAWN = {"healthy": {"seed": 6}, "other": {"seed": 8}, "ridge": {"seed": 2, "ridge": 1, "winding": 1}}


@cache
def drawn(name):
    """Five views: posterior, temporal, superior, inferior, nasal."""
    return list(draw_eye("right", **DRAWN[name]).values())


def drawn_digests():
    return frozenset(hashlib.sha256(jpeg).hexdigest() for name in DRAWN for jpeg in drawn(name))


def real(source, **wanted):
    with (DATA / source / "labels.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if wanted.items() <= row.items()]
    return [DATA / source / row["file"] for row in rows]


def encode(picture, kind="PNG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(buffer, kind, **options)
    return buffer.getvalue()


def pixels_of(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))


def blank(level=0):
    return encode(np.full((480, 640, 3), level, np.uint8))
