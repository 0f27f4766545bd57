import csv
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocula_models.evaluation.statistics import Proportion, calibration_error, sensitivity_at
from ocula_models.programs.rop import ROP
from ocula_models.runtime.bundle import load_bundle
from ocula_models.training.dataset import load_dataset
from ocula_models.training.examples import Example, read_examples
from ocula_models.training.questions import fit_question
from ocula_models.training.recipe import TrainingError, load_recipe
from ocula_models.training.scoring import Scored
from ocula_models.training.split import assign_folds
from ocula_models.training.train import train
from ocula_models.training.validation import cross_validate, judge_evidence
from tests.support.pictures import DATA, needs_photographs

RECIPE = load_recipe("rop", "heads")
FINDING = ROP.questions[0]


@pytest.mark.parametrize(
    ("count", "total", "interval"),
    [(144, 149, (92.34, 98.90)), (46, 52, (76.56, 95.65)), (67, 91, (63.35, 82.31))],
)
def test_exact_intervals(count, total, interval):
    assert [100 * end for end in Proportion(count, total).interval] == pytest.approx(interval, abs=0.006)


def test_sensitivity_at_a_specificity_and_calibration_error():
    truth = np.array([False] * 10 + [True] * 4)
    assert sensitivity_at(truth, np.array([*range(10), 3, 8.5, 20, 21]), 0.9) == 0.75
    assert calibration_error(truth, np.where(truth, 0.9, 0.3)) == pytest.approx(0.2)


@pytest.fixture
def folder(tmp_path):
    for name in ("a.jpg", "b.jpg"):
        (tmp_path / name).write_text(name)
    return tmp_path


def read(folder, text):
    (folder / "labels.csv").write_bytes(text.encode())
    return [
        (each.path.name, each.group, each.answers)
        for each in read_examples(folder / "labels.csv", ROP.training_labels)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "file,patient,label\na.jpg,007,normal\nb.jpg,p2,rop\n",
        "\ufeffFile Name;Patient ID;LABEL\r\na.jpg;007;Normal\r\n;;\r\nb.jpg; P2 ;ROP\r\n",
        "Ward 4, March\n\nlabel\tfile\tgroup\nnormal\ta.jpg\t007\nrop\tb.jpg\tp2",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(folder, text):
    assert read(folder, text) == [
        ("a.jpg", "007", {"finding": "normal"}),
        ("b.jpg", "p2", {"finding": "rop"}),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\na.jpg,rop", "file and patient"),
        ("file,patient\na.jpg,1", "no column of labels"),
        ("file,patient,label\nc.jpg,1,rop", "line 2: the file 'c.jpg' does not exist"),
        ("file,patient,label\na.jpg,1,mild", "line 2: the label 'mild' is none of"),
        ("file,patient,label\na.jpg,,rop", "line 2: the patient"),
        ("file,patient,label,stage\na.jpg,1,normal,3", "contradicts"),
        ("file,patient,group,label\na.jpg,1,2,rop", "more than one column"),
    ],
)
def test_a_faulty_table_names_its_cause(folder, text, cause):
    with pytest.raises(TrainingError, match=cause):
        read(folder, text)


def test_one_photograph_under_two_patients_is_refused(folder):
    read(folder, "file,patient,label\na.jpg,1,rop\na.jpg,2,rop")
    with pytest.raises(TrainingError, match="same photograph"):
        load_dataset(ROP, RECIPE, [folder / "labels.csv"], {})


def example(number, group, label, **more):
    return Example(Path(f"{number}.jpg"), f"{number:04}", "set", str(group), {"finding": label}, **more)


@given(st.lists(st.tuples(st.integers(0, 12), st.sampled_from(["normal", "rop"])), max_size=40), st.randoms())
def test_a_group_stays_in_one_fold_whatever_the_order_of_rows(rows, random):
    examples = [example(n, *row) for n, row in enumerate([*rows, *((group, "rop") for group in range(5))])]
    shuffled = random.sample(examples, len(examples))
    folds, again = (
        {(each.group, fold) for each, fold in zip(order, assign_folds(order, 5, 0), strict=True)}
        for order in (examples, shuffled)
    )
    assert folds == again
    assert len(folds) == len({each.group for each in examples})


def measured(separation, count=100, **more):
    rng = np.random.default_rng(0)
    return [
        Scored(
            example(n, n, FINDING.labels[n % 2], fold=n % 5, **more),
            {"ridge": rng.normal(n % 2 * separation)},
            np.zeros(1),
            True,
            {},
        )
        for n in range(count)
    ]


def test_a_measure_that_could_not_be_taken_is_no_sign_of_disease():
    truth = np.arange(60) >= 30
    measures = [
        {"ridge": 0.0} if diseased else {"ridge": 0.0, "tortuosity": 1 + n / 1000}
        for n, diseased in enumerate(truth)
    ]
    fitted = fit_question(FINDING, RECIPE.questions["finding"], measures, truth, 0)
    assert fitted.probability({"ridge": 0}) <= fitted.probability({"ridge": 0, "tortuosity": 1})


def test_a_folds_labels_play_no_part_in_its_own_predictions():
    scored = measured(2)
    flipped = [
        Scored(example(n, n, FINDING.labels[1 - n % 2]), each.measures, each.embedding, True, {})
        if n % 5 == 0
        else each
        for n, each in enumerate(scored)
    ]
    first, second = (
        cross_validate(FINDING, RECIPE, each, frozenset()).photographs[:20] for each in (scored, flipped)
    )
    assert [(each.probability, each.found) for each in first] == [
        (each.probability, each.found) for each in second
    ]


@pytest.mark.parametrize(
    ("scored", "evidence"),
    [
        (measured(4), "measured"),
        (measured(1), "provisional"),
        (measured(4, count=58), "provisional"),
        (measured(4, columns={"ungrouped": "yes"}), "provisional"),
        (measured(4, columns={"label_source": "model"}), "provisional"),
    ],
)
def test_measured_takes_accuracy_numbers_groups_and_peoples_labels(scored, evidence):
    assert judge_evidence(cross_validate(FINDING, RECIPE, scored, frozenset()).photographs) == evidence


@pytest.fixture
def small_table(tmp_path):
    with (DATA / "infant-fundus/labels.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["camera"] == "retcam" and row["label"]]
    rows = list({row["group"]: row for row in reversed(rows)}.values())
    with (tmp_path / "labels.csv").open("w") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    for name in ("images", "masks"):
        (tmp_path / name).symlink_to(DATA / "infant-fundus" / name)
    return tmp_path / "labels.csv"


@needs_photographs
def test_photographs_that_the_kept_encoder_learnt_from_are_no_evidence(small_table, tmp_path):
    arguments = {
        "program": ROP,
        "recipe": RECIPE,
        "data": [small_table],
        "other_kinds": {},
        "out": tmp_path / "out",
        "work": tmp_path,
    }
    assert train(**arguments).manifest.questions["finding"].evidence == "provisional"
    assert ": photographs |" not in (tmp_path / "out/CARD.md").read_text()
    with pytest.raises(TrainingError, match="not empty"):
        train(**arguments)


@needs_photographs
def test_the_command_trains_an_encoder_from_masks(small_table, installation, tmp_path):
    text = (Path(__file__).parents[2] / "models/ocula_models/training/recipes/rop-masks.toml").read_text()
    for old, new in (
        ("steps = 1500", "steps = 12"),
        ("batch = 8", "batch = 2"),
        ("size = 448", "size = 128"),
        ("crop = 256", "crop = 64"),
    ):
        assert old in text
        text = text.replace(old, new)
    (tmp_path / "tiny.toml").write_text(f"folds = 3\n{text}")
    installation.run(
        "train",
        "--program",
        "rop",
        "--recipe",
        tmp_path / "tiny.toml",
        "--out",
        tmp_path / "out",
        small_table,
    )
    assert "peak lies inside the drawn ridge" in (tmp_path / "out/CARD.md").read_text()
    installation.environment["OCULA_ENGINE"] = "torch"
    shown = installation.run(
        "screen", "--program", "rop", "--model", tmp_path / "out", "--each", tmp_path / "images/0005.jpg"
    ).stdout
    assert load_bundle(ROP, tmp_path / "out").id in shown
