import csv
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocula_models.evaluation.statistics import Proportion, calibration_error, sensitivity_at
from ocula_models.imaging.field import Circle
from ocula_models.programs import PROGRAMS
from ocula_models.programs.plus import PLUS
from ocula_models.programs.program import Quality
from ocula_models.programs.rop import ROP
from ocula_models.runtime.bundle import load_bundle
from ocula_models.runtime.heads import Signs
from ocula_models.runtime.reader import Encoded
from ocula_models.training.dataset import load_dataset
from ocula_models.training.examples import Example, read_examples
from ocula_models.training.locator import fit_locator
from ocula_models.training.questions import fit_question
from ocula_models.training.recipe import RECIPES, TrainingError, load_recipe
from ocula_models.training.scoring import Scored
from ocula_models.training.split import assign_folds
from ocula_models.training.train import train
from ocula_models.training.validation import cross_validate, judge_evidence
from tests.support.pictures import DATA, needs_photographs, rows

RECIPE = load_recipe("rop", "heads")
LINEAR = load_recipe("cornea", "heads")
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
        ("file,patient,label,lens_box\na.jpg,1,rop,9 9 1 1", "line 2: the lens box"),
        ("file;patient;label;lens_box\na.jpg;1;rop;1,117 380 3,635 900", "the lens box"),
        ("file,patient,label,cropped\na.jpg,1,rop,maybe", "yes or no"),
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


def scored(number, label, measures, embedding=(0,), **more):
    encoded = Encoded(measures, np.array(embedding, float), {}, Circle(0, 0, 1), np.zeros(1), Quality())
    return Scored(example(number, number, label, fold=number % 5, **more), encoded, encoded.embedding)


def measured(separation, count=100, **more):
    rng = np.random.default_rng(0)
    values = rng.normal(np.arange(count) % 2 * separation)
    return [
        scored(n, FINDING.labels[n % 2], {"ridge": value}, [value, *rng.normal(size=5)], **more)
        for n, value in enumerate(values)
    ]


def predictions(photographs, recipe=RECIPE):
    return cross_validate(FINDING, recipe, [photographs], [0], frozenset()).photographs


def test_a_measure_that_could_not_be_taken_is_no_sign_of_disease():
    photographs = [scored(n, "normal", {"ridge": 0.0, "tortuosity": 1 + n / 1000}) for n in range(30)]
    photographs += [scored(n, "rop", {"ridge": 0.0}) for n in range(30, 60)]
    fitted = fit_question(FINDING, RECIPE.questions["finding"], photographs, 0)
    absent, lowest = (
        [Signs(measures, np.zeros(1))] for measures in ({"ridge": 0}, {"ridge": 0, "tortuosity": 1})
    )
    assert fitted.probability(absent) <= fitted.probability(lowest)


@pytest.mark.parametrize("recipe", [RECIPE, LINEAR], ids=["measures", "linear"])
def test_a_folds_labels_play_no_part_in_its_own_predictions(recipe):
    photographs = measured(2)
    flipped = [
        replace(each, example=example(n, n, FINDING.labels[1 - n % 2])) if n % 5 == 0 else each
        for n, each in enumerate(photographs)
    ]
    first, second = (
        [(each.probability, each.found) for each in predictions(labelled, recipe)[:20]]
        for labelled in (photographs, flipped)
    )
    assert first == second


def test_a_linear_head_that_learnt_noise_is_not_confident():
    rng = np.random.default_rng(0)
    photographs = [scored(n, FINDING.labels[n % 2], {}, rng.normal(size=300)) for n in range(100)]
    assert all(0.1 < each.probability < 0.9 for each in predictions(photographs, LINEAR))


def test_a_reference_question_needs_no_diseased_photograph():
    photographs = [scored(n, "no-plus", {"tortuosity": 1 + n / 1000}) for n in range(101)]
    fitted = fit_question(
        PLUS.questions[0], load_recipe("plus", "heads").questions["finding"], photographs, 0
    )
    assert [fitted.probability([photographs[n].encoded]) for n in (50, 95)] == pytest.approx([0.05, 0.5])


@pytest.mark.parametrize(
    ("photographs", "evidence"),
    [
        (measured(4), "measured"),
        (measured(1), "provisional"),
        (measured(4, count=58), "provisional"),
        (measured(4, columns={"ungrouped": "yes"}), "provisional"),
        (measured(4, model_labelled={"finding"}), "provisional"),
    ],
)
def test_measured_takes_accuracy_numbers_groups_and_peoples_labels(photographs, evidence):
    assert judge_evidence(FINDING, predictions(photographs)) == evidence


@pytest.mark.parametrize(
    ("columns", "values", "model_labelled"),
    [
        ("area,density,density_source", "limited,dense,Model", {"density"}),
        ("area,density,label_source", "limited,dense,model-labelled", {"finding", "area", "density"}),
        ("area,density", "limited,dense", set()),
    ],
)
def test_each_question_knows_whether_a_person_answered_it(folder, columns, values, model_labelled):
    (folder / "t.csv").write_text(f"file,patient,{columns}\na.jpg,1,{values}")
    (only,) = read_examples(folder / "t.csv", PROGRAMS["pediatric-cataract"].training_labels)
    assert only.model_labelled == model_labelled


@pytest.mark.parametrize(
    ("score", "answers"),
    [
        ("1,5", ("normal", "mild")),
        ("4.99", ("cataract", "mild")),
        ("5.0", ("cataract", "moderate-severe")),
        ("11", None),
        ("nan", None),
    ],
)
def test_a_score_becomes_answers(folder, score, answers):
    (folder / "t.csv").write_text(f"file;patient;score\na.jpg;1;{score}")
    with nullcontext() if answers else pytest.raises(TrainingError, match="a number from 0 to 10"):
        (only,) = read_examples(folder / "t.csv", PROGRAMS["fundus-cataract"].training_labels)
        assert tuple(only.answers.values()) == answers


@needs_photographs
def test_labels_for_one_grade_retrain_it_and_keep_the_rest(installation, tmp_path):
    table = "\n".join(
        f"{DATA / 'lens-area' / row['file']},{row['group']},{row['area']}" for row in rows("lens-area")[:30]
    )
    (tmp_path / "areas.csv").write_text(f"file,patient,area\n{table}")
    (tmp_path / "quick.toml").write_text('extends = "heads"\nvariations = 0')
    options = (
        "--program",
        "pediatric-cataract",
        "--recipe",
        tmp_path / "quick.toml",
        "--out",
        tmp_path / "out",
    )
    installation.run("train", *options, tmp_path / "areas.csv")
    ours, shipped = (
        load_bundle(PROGRAMS["pediatric-cataract"], each).manifest for each in (tmp_path / "out", None)
    )
    assert [name for name, each in ours.questions.items() if each.head != shipped.questions[name].head] == [
        "area"
    ]
    assert {each.evidence for each in ours.questions.values()} == {"provisional"}


@pytest.mark.parametrize("finds", ["front", "disc"])
@needs_photographs
def test_a_locator_learns_from_the_committed_tables(tmp_path, finds):
    program, table = {"front": ("pediatric-cataract", "lens-adult.csv"), "disc": ("plus", "adult-discs.csv")}[
        finds
    ]
    for path in (*DATA.iterdir(), RECIPES.parent / "labels" / table):
        (tmp_path / path.name).symlink_to(path)
    recipe, losses = load_recipe(program, "full").locator, []
    brief = recipe.model_copy(
        update={"schedule": recipe.schedule.model_copy(update={"steps": 24, "batch": 4})}
    )
    fit_locator(read_examples(tmp_path / table, {})[:8], brief, 0, lambda step, loss: losses.append(loss))
    assert np.mean(losses[-6:]) < np.mean(losses[:6])


@pytest.fixture
def small_table(tmp_path):
    labelled = [row for row in rows("infant-fundus") if row["camera"] == "retcam" and row["label"]]
    chosen = list({row["group"]: row for row in reversed(labelled)}.values())
    with (tmp_path / "labels.csv").open("w") as file:
        table = csv.DictWriter(file, list(chosen[0]))
        table.writeheader()
        table.writerows(chosen)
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
