import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocula_models.imaging.field import Circle, find_field
from ocula_models.imaging.prepare import resample
from ocula_models.imaging.vessels import WINDOW, tortuosity, trace
from ocula_models.runtime.heatmap import paint


@given(st.integers(280, 360), st.integers(210, 270), st.integers(140, 310), st.integers(50, 250))
def test_the_field_is_found_even_where_the_frame_clips_it(x, y, radius, brightness):
    picture = cv2.circle(np.zeros((480, 640, 3), np.uint8), (x, y), radius, (brightness, 40, 20), cv2.FILLED)
    field = find_field(picture)
    assert (field.x, field.y, field.radius) == pytest.approx((x, y, radius), abs=7)


@pytest.mark.parametrize("shape", [(480, 640, 3), (1, 1, 3), (2, 900, 3)])
def test_no_field_is_invented(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    assert [find_field(each) for each in (noise, noise * 0, noise | 255)] == [None] * 3


def test_a_point_keeps_its_place_in_the_square():
    picture = np.zeros((480, 640), np.uint8)
    picture[98:102, 398:402] = 255
    moments = cv2.moments(resample(picture, Circle(320, 240, 300), 300))
    centre = (moments["m10"] / moments["m00"] + 0.5, moments["m01"] / moments["m00"] + 0.5)
    assert centre == pytest.approx(((400 - 20) / 2, (100 + 60) / 2), abs=0.1)


@pytest.mark.parametrize("angle", [0, 20, 45])
@pytest.mark.parametrize("amplitude", [0, 4, 7])
def test_tortuosity_is_that_of_the_drawn_curve(angle, amplitude):
    along = np.arange(-160, 160, 0.05)
    curve = np.stack([along, amplitude * np.sin(along / 8)], axis=1)
    length = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(curve, axis=0).T))])
    ends = np.searchsorted(length, length + WINDOW * 448)
    starts = np.flatnonzero(ends < len(curve))
    ratios = WINDOW * 448 / np.hypot(*(curve[ends[starts]] - curve[starts]).T)
    true = np.average(ratios, weights=np.diff(length)[starts])
    turned = curve @ cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2] + 224
    mask = cv2.polylines(np.zeros((448, 448), np.uint8), [turned[::20].round().astype(np.int32)], False, 1, 2)
    assert tortuosity(trace(mask), 448)[0] == pytest.approx(true, abs=0.02)


def test_too_little_vessel_gives_no_tortuosity():
    assert tortuosity(trace(cv2.line(np.zeros((448, 448), np.uint8), (9, 9), (40, 9), 1, 2)), 448) is None


def test_a_map_without_evidence_highlights_nothing():
    assert paint([np.zeros((8, 8), np.float32)]) is None
