"""Write a model card's sections. Every figure in them is computed here, from held-out predictions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ocula_models.evaluation.statistics import (
    Proportion,
    auc,
    auc_interval,
    calibration_error,
    sensitivity_at,
)
from ocula_models.programs.program import Program, Question
from ocula_models.runtime.manifest import FittedQuestion
from ocula_models.runtime.referral import DEFAULT_THRESHOLD
from ocula_models.training.encoding import Encoding
from ocula_models.training.recipe import Recipe
from ocula_models.training.validation import Prediction, Validation, labelled, predict

Selection = Callable[[Sequence[Prediction]], list[Prediction]]

METHOD = """\
## Method

Photographs are split into {folds} folds by group. A fold is predicted by a head, calibration and threshold
fitted on the other folds. {encoder}

Intervals are 95%: exact for proportions, and by resampling groups for AUC. Exact intervals treat photographs
as independent, so they are too narrow. Probabilities are calibrated for equal numbers of both answers; where
disease is rarer they overstate it.
"""
OWN_ENCODER = """Each fold of the first source is measured by an encoder trained without it. The other folds'
measures, to which its head is fitted, come from their own such encoders. Later sources never train an
encoder, and are measured by the one in this bundle, which learnt from all of the first."""
KEPT_ENCODER = """The encoder and the check of kind are the shipped bundle's, whose card credits their data.
Groups that the encoder learnt from are left out of every figure."""
TUNING = """
Folds {} of every source were looked at while the recipe was chosen. "Held out" leaves them out, and
decides whether a question is measured. "All folds" has them too, still predicted out of fold.
"""


def untuned(predictions: Iterable[Prediction], recipe: Recipe) -> list[Prediction]:
    return [each for each in predictions if each.scored.example.fold not in recipe.tuning_folds]


def method_section(recipe: Recipe) -> str:
    text = METHOD.format(folds=recipe.folds, encoder=OWN_ENCODER if recipe.encoder else KEPT_ENCODER)
    return text + (TUNING.format(" and ".join(map(str, recipe.tuning_folds))) if recipe.tuning_folds else "")


def question_section(
    question: Question,
    fitted: FittedQuestion,
    validation: Validation,
    source: int,
    encoding: Encoding,
    recipe: Recipe,
    identify: FittedQuestion | None,
) -> str:
    """`identify` is given for a grade, which the cascade asks only once disease is found."""
    mild, worse = question.labels
    eye_size = recipe.questions[question.name].eye_size
    photographs, name = validation.photographs, encoding.sources[source][0].example.source
    rows = {
        f"{name}: photographs": photographs,
        "views that show the disc": [
            each for each in photographs if each.scored.measures.get("disc_visible")
        ],
        "each group as one eye": validation.groups,
    }
    if identify:
        rows["those that reach grading"] = [
            each for each in photographs if identify.probability(each.scored.measures) >= identify.threshold
        ]
    if eye_size > 1:
        rows[f"each photograph with {eye_size - 1} {mild} ones, as one eye"] = validation.composed_eyes
    later = [
        predict(question, fitted, labelled(question, scored)) for scored in encoding.sources[source + 1 :]
    ]
    rows |= {f"{each[0].scored.example.source} (second source)": each for each in later if each}
    header = [f"{worse} / {mild} (groups)", "AUC", "Sensitivity", "Specificity"]
    header += ["Sensitivity at specificity 0.90", "Calibration error", f"Confident {mild} that is wrong"]
    head = fitted.head
    weights = ", ".join(
        f"`{key}` {value:.3g} above {head.floors[key]:.4g}" for key, value in head.weights.items()
    )
    parts = [
        f"## {question.name.capitalize()}: {mild} or {worse} ({fitted.evidence})\n",
        f"Weights: {weights}. The answer is {worse} from a probability of {fitted.threshold:.2f}. "
        f"Confident means a probability of {DEFAULT_THRESHOLD} or more.\n",
    ]
    for title, keep in _selections(recipe).items():
        figures = [[row, *_figures(kept)] for row, predictions in rows.items() if (kept := keep(predictions))]
        parts += [f"### {title}\n", _table(["", *header], figures) if figures else "Nothing was held out.\n"]
        parts += [_by_stage(worse, kept) for each in (photographs, *later) if (kept := keep(each))]
        if source == 0:
            parts += [_peaks(keep(photographs)), _transfers(question, fitted, encoding, recipe, keep)]
    return "\n".join(filter(None, parts))


def _selections(recipe: Recipe) -> dict[str, Selection]:
    held_out: dict[str, Selection] = {"Held out": partial(untuned, recipe=recipe)}
    return held_out | {"All folds": list} if recipe.tuning_folds else held_out


def checks_section(program: Program, encoding: Encoding, recipe: Recipe) -> str:
    outcomes = defaultdict(list)
    for example, passed in encoding.passed:
        if example.fold not in recipe.tuning_folds:
            outcomes[example.source, example.other_kind or program.reads].append(passed)
    rows = [[*key, str(Proportion.of(passed))] for key, passed in outcomes.items()]
    intro = "## Checks of kind and quality\n\nOther kinds are given a fundus camera's outline first.\n\n"
    return intro + _table(["Held out", "Kind", "Passed on for analysis"], rows) if rows else ""


def _figures(predictions: Sequence[Prediction]) -> list[str]:
    truth, found = (np.array([getattr(each, name) for each in predictions]) for name in ("truth", "found"))
    probabilities = np.array([each.probability for each in predictions])
    groups = np.array([each.scored.example.group for each in predictions])
    both = truth.any() and not truth.all()
    confident_mild = ~found & (probabilities <= 1 - DEFAULT_THRESHOLD)
    return [
        " / ".join(f"{side.sum()} ({len(set(groups[side]))})" for side in (truth, ~truth)),
        "{:.3f} ({:.2f}-{:.2f})".format(
            auc(truth, probabilities), *auc_interval(truth, probabilities, list(groups))
        )
        if both
        else "",
        str(Proportion.of(found[truth])),
        str(Proportion.of(~found[~truth])),
        f"{sensitivity_at(truth, probabilities, 0.9):.3f}" if both else "",
        f"{calibration_error(truth, probabilities):.3f}" if both else "",
        str(Proportion.of(truth[confident_mild])),
    ]


def _by_stage(worse: str, predictions: Sequence[Prediction]) -> str:
    stages = defaultdict(list)
    for each in predictions:
        stages[each.scored.example.columns.get("stage", "")].append(each.found)
    rows = [[stage, str(Proportion.of(found))] for stage, found in sorted(stages.items()) if stage]
    return (
        _table([f"Stage in {predictions[0].scored.example.source}", f"Called {worse}"], rows) if rows else ""
    )


def _peaks(predictions: Sequence[Prediction]) -> str:
    peaks = defaultdict(list)
    for each in predictions:
        for name, hit in each.scored.peak_on_mask.items():
            peaks[name].append(hit)
    return "".join(
        f"The {name} map's peak lies inside the drawn {name}: {Proportion.of(hits)}.\n"
        for name, hits in peaks.items()
    )


def _transfers(
    question: Question, fitted: FittedQuestion, encoding: Encoding, recipe: Recipe, keep: Selection
) -> str:
    """Ranked by the first measure alone, since the fitted head has seen both sides."""
    measure = recipe.questions[question.name].measures[0]
    rows = []
    for value, scored in encoding.transfers.items():
        predictions = keep(predict(question, fitted, labelled(question, scored)))
        if predictions:
            ranked = [
                replace(each, probability=float(1 / (1 + np.exp(-each.scored.measures[measure]))))
                for each in predictions
            ]
            counts, area, _, _, sensitivity, *_ = _figures(ranked)
            rows.append([value, counts, area, sensitivity])
    header = [
        f"Encoder trained on one {recipe.transfer_by}",
        "Tested on the others",
        f"AUC of `{measure}` alone",
    ]
    return _table([*header, "Sensitivity at specificity 0.90"], rows) if rows else ""


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
