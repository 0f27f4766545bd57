import cv2
import numpy as np
import pytest

from ocula_models.evaluation.contrast import contrast_improvement
from ocula_models.imaging.enhance import enhance
from ocula_models.imaging.phone import find_any_field, hough_field
from tests.support.pictures import DATA, blank, case_of, encode, needs_photographs, pixels_of, real, turned


def tortuosity(cascade, content):
    return case_of(cascade, content).measures["tortuosity"]


def phone_frames():
    return sorted((DATA / "phone-fundus").iterdir())


def test_the_lens_is_found_in_a_bright_room_despite_glare():
    rng = np.random.default_rng(0)
    picture = cv2.resize(rng.integers(90, 200, (6, 8, 1), np.uint8).repeat(3, axis=2), (960, 720))
    cv2.circle(picture, (560, 330), 240, (20, 20, 22), cv2.FILLED)
    cv2.circle(picture, (560, 330), 215, (140, 80, 35), cv2.FILLED)
    cv2.circle(picture, (500, 300), 25, (255, 255, 255), cv2.FILLED)
    field = hough_field(picture)
    assert (field.x, field.y, field.radius) == pytest.approx((560, 330, 215), abs=20)
    assert [hough_field(pixels_of(blank(level))) for level in (0, 128)] == [None, None]


@needs_photographs
def test_every_phone_frame_has_a_field_whose_enhancement_raises_contrast():
    for path in phone_frames():
        pixels = pixels_of(path.read_bytes())
        field = find_any_field(pixels)
        centre = np.array(pixels.shape[1::-1]) / 2
        assert np.hypot(*(centre - (field.x, field.y))) < 0.1 * len(pixels) < field.radius / 4
        assert enhance(pixels, field).shape == (800, 800)
        assert contrast_improvement(pixels, field) >= 1.9


@needs_photographs
def test_plus_ranks_above_normal_and_rop_reports_the_same_measure(shelf):
    plus, normal = (
        [tortuosity(shelf.get("plus"), path) for path in real("infant-plus", label=label)]
        for label in ("plus", "normal")
    )
    assert min(plus) > max(normal)
    by_rop = case_of(shelf.get("rop"), real("infant-plus", label="plus")[0])
    assert by_rop.measures["tortuosity"] == pytest.approx(plus[0], abs=0.002)
    assert (by_rop.measures["tortuosity_percentile"] > 90, by_rop.needs_expert) == (True, True)


@needs_photographs
def test_turning_or_resizing_a_photograph_keeps_its_score_and_its_answer(shelf):
    for label, finding in (("plus", "plus"), ("normal", "no-plus")):
        pixels = pixels_of(real("infant-plus", label=label)[0].read_bytes())
        changed = [turned(pixels, angle) for angle in (30, 90, 180)]
        changed += [cv2.resize(pixels, None, fx=zoom, fy=zoom) for zoom in (0.75, 2.5)]
        for case in (case_of(shelf.get("plus"), encode(each)) for each in changed):
            assert case.finding == finding
            # Five per cent of a ratio near 1 would pass anything, so the bound is tighter.
            assert case.measures["tortuosity"] == pytest.approx(
                tortuosity(shelf.get("plus"), encode(pixels)), rel=0.01
            )


@needs_photographs
def test_no_disc_in_view_means_no_score_though_a_window_is_mirrored_in_the_lens(shelf):
    without = [*phone_frames()[4:], phone_frames()[2], real("infant-fundus")[2]]
    for case in (case_of(shelf.get("plus"), path) for path in without):
        assert (case.status, case.measures, "No optic disc" in case.images[0].problem) == (
            "ungradable",
            {},
            True,
        )
    assert case_of(shelf.get("plus"), phone_frames()[3]).finding == "no-plus"
