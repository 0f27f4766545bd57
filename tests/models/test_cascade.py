"""The shipped bundle learnt from infant-fundus, so these check behaviour and say nothing about accuracy."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocula_models.programs.rop import ROP
from ocula_models.runtime.bundle import BundleError, load_bundle
from ocula_models.runtime.cascade import load_cascade
from ocula_models.runtime.referral import refer
from ocula_models.runtime.results import Assessment, Grade
from tests.support.pictures import drawn, encode, examine, needs_photographs, pixels_of, real


def verdict(assessment):
    return assessment.model_dump(exclude={"images", "decided_by"})


@pytest.fixture(scope="module")
def views(cascade):
    return examine(cascade, drawn("healthy")[:3] + drawn("ridge")[:3], drawn=True)


@given(st.data())
def test_order_and_repeats_change_nothing_and_another_view_never_reassures(cascade, views, data):
    some = data.draw(st.lists(st.sampled_from(views), min_size=1, max_size=5))
    assessment = cascade.assess(some)
    assert verdict(cascade.assess(data.draw(st.permutations(some + some[:1])))) == verdict(assessment)
    assert (
        cascade.assess([*some, data.draw(st.sampled_from(views))]).probabilities["rop"]
        >= assessment.probabilities["rop"]
    )


def test_only_disease_is_graded_and_grade_all_changes_nothing_else(cascade, views):
    normal, diseased = cascade.assess(views[:3]), cascade.assess(views)
    assert (normal.finding, list(normal.grades), diseased.finding, list(diseased.grades)) == (
        "normal",
        [],
        "rop",
        ["severity"],
    )
    plain, graded = (
        refer(ROP, cascade.assess(views[:3], grade_all=flag), eye=None, unread_photographs=0)
        for flag in (False, True)
    )
    assert list(graded.grades) == ["severity"]
    assert graded.model_copy(update={"grades": {}}) == plain


def test_a_poor_photograph_lowers_the_confidence_in_normal(cascade, views):
    poor = replace(views[2], result=views[2].result.model_copy(update={"problem": "Blurred."}))
    assert cascade.assess([*views[:2], poor]).confidence < 0.9 <= cascade.assess(views[:3]).confidence


def test_the_heat_map_lies_on_the_drawn_ridge(cascade):
    (seen,) = examine(cascade, drawn("ridge")[1:2], drawn=True)
    (png,) = cascade.heat_maps([seen], cascade.assess([seen]))
    alpha = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)[..., 3]
    row, column = (np.array(np.unravel_index(alpha.argmax(), alpha.shape)) + 0.5) / len(alpha)
    left, top, side = seen.square
    # The temporal view has the disc at (870, 350), and the ridge 600 pixels from it.
    assert np.hypot(left + column * side - 870, top + row * side - 350) == pytest.approx(600, abs=30)


@needs_photographs
def test_one_diseased_view_decides_the_eye(cascade):
    normals = real("infant-fundus", label="normal", camera="retcam")[:5]
    assessment = cascade.assess(
        examine(cascade, [*normals, real("infant-fundus", label_source="ridge-mask")[0]])
    )
    assert (assessment.finding, assessment.decided_by, assessment.views) == ("rop", 5, 6)


@needs_photographs
def test_copies_of_one_photograph_are_one_view(cascade):
    pixels = pixels_of(real("infant-fundus", label="normal")[0].read_bytes())
    copies = [
        encode(pixels),
        encode(pixels, "JPEG", quality=70),
        encode(cv2.resize(pixels, None, fx=1.5, fy=1.5)),
    ]
    assert cascade.assess(examine(cascade, copies)).views == 1


@needs_photographs
def test_blurred_or_darkened_disease_is_never_confidently_normal(cascade):
    for path in real("infant-fundus", label_source="ridge-mask", camera="retcam")[:6]:
        pixels = pixels_of(path.read_bytes())
        spoilt = [cv2.GaussianBlur(pixels, (0, 0), sigma) for sigma in (2, 4, 8, 16)]
        spoilt += [(pixels * gain).astype(np.uint8) for gain in (0.5, 0.3, 0.2, 0.1)]
        for seen in examine(cascade, [encode(each, "JPEG", quality=95) for each in spoilt]):
            assessment = cascade.assess([seen])
            assert assessment.finding != "normal" or assessment.confidence < 0.9, (
                path.name,
                seen.result.name,
            )


@needs_photographs
def test_the_exported_engine_agrees_with_pytorch(cascade):
    paths = real("infant-fundus")[:12] + real("infant-stages")[:12]
    reference = load_cascade(ROP, engine="torch")
    for ours, theirs in zip(examine(cascade, paths), examine(reference, paths), strict=True):
        fast, exact = cascade.assess([ours]), reference.assess([theirs])
        assert fast.finding == exact.finding
        assert fast.probabilities == pytest.approx(exact.probabilities, abs=0.02)


CLEAR = Assessment(
    status="assessed",
    finding="normal",
    confidence=0.97,
    views=3,
    measures={"tortuosity": 1.01},
    evidence={"finding": "measured"},
)
SEVERE = {"finding": "rop", "grades": {"severity": Grade(value="severe", probabilities={})}}


@pytest.mark.parametrize(
    ("change", "context", "reason"),
    [
        ({}, {}, None),
        ({"status": "failed", "finding": None}, {}, "failed"),
        ({"status": "ungradable", "finding": None}, {}, "could be graded"),
        ({"confidence": 0.89}, {}, "under 90%"),
        ({"evidence": {"finding": "provisional"}}, {}, "provisional"),
        (SEVERE | {"evidence": {"finding": "measured", "severity": "measured"}}, {}, "urgent"),
        ({"views": 2}, {}, "three distinct views"),
        ({"measures": {}}, {}, "disc"),
        ({"measures": {"tortuosity": 1.02}}, {}, "vessels wind"),
        ({}, {"unread_photographs": 1}, "every photograph"),
        ({}, {"intake": ["treated"]}, "treated"),
    ],
)
def test_each_reason_alone_sends_a_case_to_an_expert(change, context, reason):
    case = refer(ROP, CLEAR.model_copy(update=change), **{"eye": "left", "unread_photographs": 0} | context)
    assert case.needs_expert == bool(reason)
    assert [reason in each for each in case.reasons] == [True] * bool(reason)


def test_a_damaged_or_missing_bundle_is_refused(tmp_path):
    with pytest.raises(BundleError, match="not a model bundle"):
        load_bundle(ROP, tmp_path)
    shutil.copytree(load_bundle(ROP).folder, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "encoder.safetensors").open("ab") as weights:
        weights.write(b"\0")
    with pytest.raises(BundleError, match="damaged"):
        load_bundle(ROP, tmp_path)
