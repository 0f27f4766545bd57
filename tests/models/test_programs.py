"""Every shipped program. Its heads learnt from these sets, so these check behaviour and not accuracy."""

import shutil

import cv2
import numpy as np
import pytest

from ocula_models.evaluation.statistics import box_overlap
from ocula_models.imaging.field import Circle
from ocula_models.imaging.lens import find_lens
from ocula_models.programs import PROGRAMS
from ocula_models.runtime.bundle import BundleError, load_bundle
from ocula_models.runtime.cascade import load_cascade
from ocula_models.runtime.engines import load_engine
from ocula_models.runtime.reader import Reader
from tests.support.pictures import (
    DATA,
    case_of,
    diseased,
    examine,
    needs_photographs,
    pixels_of,
    real,
    rows,
)

NEW = [name for name in PROGRAMS if name != "rop"]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_shipped_bundle_is_small_and_its_card_is_its_own(name):
    bundle = load_bundle(PROGRAMS[name])
    assert sum(path.stat().st_size for path in bundle.folder.iterdir()) < 30_000_000
    assert bundle.id in (bundle.folder / "CARD.md").read_text()


@needs_photographs
@pytest.mark.parametrize("name", NEW)
def test_disease_is_found_graded_and_mapped(shelf, name):
    cascade, program = shelf.get(name), PROGRAMS[name]
    seen = examine(cascade, diseased(name)[:1])
    assessment = cascade.assess(seen)
    assert assessment.finding == program.questions[0].labels[1]
    assert list(assessment.grades) == [question.name for question in program.questions[1:]]
    (png,) = cascade.heat_maps(seen, assessment)
    assert cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)[..., 3].max() > 100


@needs_photographs
@pytest.mark.parametrize("name", NEW)
def test_the_exported_networks_agree_with_pytorch(shelf, name):
    reference = load_cascade(PROGRAMS[name], engine="torch")
    for path in diseased(name):
        fast, exact = (case_of(cascade, path) for cascade in (shelf.get(name), reference))
        assert fast.probabilities == pytest.approx(exact.probabilities, abs=0.02)
        assert fast.images[0].roi == pytest.approx(exact.images[0].roi, abs=3)


@needs_photographs
def test_a_heat_map_is_the_score_itself_laid_out_in_space():
    bundle = load_bundle(PROGRAMS["pediatric-cataract"])
    head = bundle.manifest.questions["finding"].head
    pixels = pixels_of(real("lens-area")[45].read_bytes())
    encoded = Reader(PROGRAMS["pediatric-cataract"], bundle.networks, load_engine).encode(
        pixels, Circle(128, 128, 128), head
    )
    heat = encoded.maps["finding"]
    assert heat.sum() + sum(head.usual) + head.bias == pytest.approx(head.score([encoded]), abs=0.01)
    row, column = (np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5) * 256 / len(heat)
    assert np.hypot(column - 128, row - 96) < 40  # this lens's one opacity


@needs_photographs
def test_the_lens_is_located_better_than_by_the_papers_method(shelf):
    ours, papers = [], []
    for row in rows("lens-photos"):
        path, box = DATA / "lens-photos" / row["file"], [int(row[key]) for key in ("x0", "y0", "x1", "y1")]
        (seen,) = examine(shelf.get("pediatric-cataract"), [path], previews=True)
        preview = pixels_of(seen.preview)
        ours.append(box_overlap(seen.result.roi, box))
        papers.append(box_overlap(find_lens(preview).box(seen.size[0] / preview.shape[1], seen.size), box))
    assert np.mean(np.array(ours) >= 0.6) >= 0.9 > np.mean(np.array(papers) >= 0.6) > 0.5


@needs_photographs
def test_a_lens_is_never_cleared_with_confidence(shelf):
    case = case_of(shelf.get("pediatric-cataract"), real("lens-photos")[5])
    assert (case.finding, case.confidence < 0.9, case.needs_expert) == ("normal", True, True)


@pytest.mark.parametrize(("content", "cause"), [(None, "lacks a backbone"), (b"other weights", "damaged")])
def test_a_backbone_from_a_folder_is_there_and_is_the_bundles_own(tmp_path, monkeypatch, content, cause):
    network = load_bundle(PROGRAMS["cornea"]).networks["encoder"]
    real_weights, placed = network.weights(), tmp_path / f"{network.spec.backbone}.safetensors"
    monkeypatch.setenv("OCULA_BACKBONE_DIR", str(tmp_path))
    if content:
        placed.write_bytes(content)
    with pytest.raises(BundleError, match=cause):
        network.weights()
    shutil.copy(real_weights, placed)
    assert network.weights() == placed
