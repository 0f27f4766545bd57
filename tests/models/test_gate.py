"""What is judged of each photograph before any diagnosis."""

import cv2
import numpy as np
import pytest

from ocula_models.programs import PROGRAMS
from ocula_models.programs.rop import ROP
from ocula_models.runtime.referral import refer
from ocula_models.runtime.results import Assessment, ImageResult
from tests.support.pictures import (
    DATA,
    blank,
    case_of,
    diseased,
    encode,
    examine,
    needs_photographs,
    pixels_of,
    real,
)
from tests.support.strangers import strangers


@pytest.mark.parametrize("name", PROGRAMS)
def test_pictures_of_other_things_get_no_finding(shelf, name):
    things = dict(list(strangers().items())[:: 3 if name == "cornea" else 1])  # its network is the slowest
    seen = dict(
        zip(things, examine(shelf.get(name), [encode(each, "BMP") for each in things.values()]), strict=True)
    )
    assert [thing for thing, each in seen.items() if each.result.used or not each.result.problem] == []
    assert shelf.get(name).assess(list(seen.values())).status == "ungradable"


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_blank_picture_gets_no_finding_even_as_a_crop(shelf, name):
    seen = examine(shelf.get(name), [blank(0), blank(90), blank(255)], cropped=True)
    assert [each.result.used for each in seen] == [False] * 3


@needs_photographs
@pytest.mark.parametrize("name", PROGRAMS)
def test_another_programs_photographs_get_no_finding(shelf, name):
    others = [
        path
        for other in PROGRAMS
        if PROGRAMS[other].reads != PROGRAMS[name].reads
        for path in diseased(other)
    ]
    others += sorted((DATA / "phone-fundus").iterdir()) if not PROGRAMS[name].is_fundus else []
    assert not any(each.result.used for each in examine(shelf.get(name), others))


def test_a_flat_white_disc_is_no_cataract(shelf):
    disc = cv2.circle(np.zeros((480, 640, 3), np.uint8), (320, 240), 300, (243, 243, 243), cv2.FILLED)
    assert case_of(shelf.get("pediatric-cataract"), encode(disc)).status == "ungradable"


@needs_photographs
def test_a_picture_of_both_eyes_is_not_read_as_one(shelf):
    normal, *cataracts = (pixels_of(real("adult-fundus")[row].read_bytes()) for row in (0, 7, 8, 9))
    pairs = [np.hstack([normal, each][::order]) for each in cataracts for order in (1, -1)]
    assert not any(each.result.used for each in examine(shelf.get("fundus-cataract"), map(encode, pairs)))


@needs_photographs
@pytest.mark.parametrize("name", PROGRAMS)
def test_blurred_or_darkened_disease_is_never_confidently_normal(shelf, name):
    for path in diseased(name):
        pixels = pixels_of(path.read_bytes())
        spoilt = [cv2.GaussianBlur(pixels, (0, 0), share * len(pixels)) for share in (0.005, 0.015, 0.04)]
        spoilt += [(pixels * gain).astype(np.uint8) for gain in (0.4, 0.15)]
        for step, picture in enumerate(spoilt):
            case = case_of(shelf.get(name), encode(picture, "JPEG", quality=95))
            assert case.finding != PROGRAMS[name].normal or case.confidence < 0.9, (path.name, step)


@needs_photographs
@pytest.mark.parametrize("name", ["rop", "fundus-cataract", "cornea"])
def test_each_fault_is_named_and_the_verdict_holds_at_another_size(shelf, name):
    pixels = pixels_of(diseased(name)[0].read_bytes())
    middle = (pixels.shape[1] // 2, len(pixels) // 2)
    faults = {
        None: pixels,
        "Too dark": (pixels * 0.2).astype(np.uint8),
        "Glare": cv2.circle(pixels.copy(), middle, len(pixels) // 4, (255, 255, 255), cv2.FILLED),
    }
    for words, picture in faults.items():
        sizes = [encode(cv2.resize(picture, None, fx=zoom, fy=zoom), "BMP") for zoom in (1, 1.7)]
        problems = [each.result.problem for each in examine(shelf.get(name), sizes)]
        assert problems[0] == problems[1]
        assert words in problems[0] if words else problems[0] is None


@needs_photographs
def test_the_haze_of_a_dense_cataract_is_no_blur(shelf):
    for path in real("cataract-severity", score="9.5"):
        case = case_of(shelf.get("fundus-cataract"), path)
        assert (case.finding, case.images[0].problem) == ("cataract", None)


@needs_photographs
def test_one_iris_view_is_shown_and_is_not_held_against_a_normal_eye(cascade):
    retinas, irises = real("infant-fundus", label="normal", camera="retcam")[:3], real("lens-photos")[1:3]
    one, two = (cascade.assess(examine(cascade, [*retinas, *irises[:count]])) for count in (1, 2))
    assert (one.images[-1].shown_only, one.images[-1].used, one.unread, two.unread) == (True, False, 0, 1)


def image(**seen):
    return ImageResult(**{"name": "a.jpg", "used": True, "problem": None, "roi": None} | seen)


def referred(eye, *images):
    assessment = Assessment(status="assessed", finding="normal", confidence=0.99, images=list(images))
    return refer(ROP, assessment, eye=eye, unread_photographs=0)


@pytest.mark.parametrize(
    ("disc", "right", "left"),
    [
        ((0.55, 0.5), "disc-centred", "disc-centred"),
        ((0.9, 0.4), "temporal", "nasal"),
        ((0.5, 0.85), "superior", "superior"),
    ],
)
def test_the_discs_place_ticks_one_view_however_often_it_is_sent(disc, right, left):
    for eye, view in (("right", right), ("left", left)):
        checklist = referred(eye, image(disc=disc), image(disc=disc), image()).checklist
        assert (len(checklist), [name for name, there in checklist.items() if there]) == (6, [view])


def test_only_a_majority_that_looks_like_the_other_eye_warns():
    assert not any(referred("right", image(disc=(0.1, 0.5), looks_like="left")).checklist.values())
    right, left = image(looks_like="right"), image(looks_like="left")
    assert [
        len(referred("right", *each).warnings) for each in ([left], [left, right], [left, left, right])
    ] == [1, 0, 2]


@needs_photographs
@pytest.mark.parametrize(
    ("name", "source", "row"), [("rop", "infant-fundus", 9), ("fundus-cataract", "adult-fundus", 3)]
)
def test_a_mirrored_fundus_looks_like_the_other_eye(shelf, name, source, row):
    pixels = pixels_of(real(source)[row].read_bytes())
    sides = [
        each.result.looks_like for each in examine(shelf.get(name), [encode(pixels), encode(pixels[:, ::-1])])
    ]
    assert sides == (["right", "left"] if name == "rop" else ["left", "right"])
