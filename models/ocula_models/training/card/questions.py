"""The card's section on one question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from ocula_models.evaluation.statistics import (
    Proportion,
    auc,
    auc_interval,
    calibration_error,
    sensitivity_at,
)
from ocula_models.programs.program import FINDING
from ocula_models.runtime.heads import FittedQuestion, LogisticHead
from ocula_models.runtime.referral import DEFAULT_THRESHOLD
from ocula_models.training.card.layout import selections, table
from ocula_models.training.encoding import Encoding
from ocula_models.training.recipe import MeasuresRecipe, Recipe
from ocula_models.training.scoring import Scored
from ocula_models.training.validation import Prediction, Validation, labelled, predict, unseen

Rows = dict[str, list[Prediction]]


def question_section(
    validation: Validation,
    fitted: FittedQuestion,
    identify: Validation | None,
    encoding: Encoding,
    recipe: Recipe,
) -> str:
    """`identify` is given for a grade, which the cascade asks only once disease is found."""
    question = validation.question
    mild, worse = question.labels
    by_source: Rows = defaultdict(list)
    for index in validation.sources:
        name = encoding.sources[index][0].example.source
        by_source[f"{name}: photographs"] = [
            p for p in validation.photographs if p.scored.example.source == name
        ]
    for scored in encoding.sources[validation.sources[-1] + 1 :]:
        alone = [[each] for each in labelled(question, recipe, unseen(scored, encoding.seen))]
        by_source[f"{scored[0].example.source} (second source)"] = predict(question, fitted, alone)
    rows: Rows = {}
    for position, (name, predictions) in enumerate(by_source.items()):
        rows |= {name: predictions, **_subsets(predictions, question.name, recipe)}
        if position == 0:
            rows |= _as_served(validation, identify, encoding, recipe)
    header = [f"{worse} / {mild} (groups)", "AUC", "Accuracy", "Sensitivity", "Specificity"]
    header += ["Sensitivity at specificity 0.90", "Calibration error", f"{worse} called a confident {mild}"]
    parts = [f"## {question.name.capitalize()}: {mild} or {worse} ({fitted.evidence})\n", _settings(fitted)]
    for title, folds in selections(recipe).items():
        kept = {name: _within(folds, predictions) for name, predictions in rows.items()}
        figures = [[name, *_figures(each)] for name, each in kept.items() if each]
        parts += [f"### {title}\n", table(["", *header], figures) or "Nothing was held out.\n"]
        parts += [_by_stage(worse, kept[name]) for name in by_source]
        if validation.sources[0] == 0:
            parts += [
                _peaks(_within(folds, validation.photographs)),
                _transfers(validation, encoding, recipe, folds),
            ]
    return "\n".join(filter(None, parts))


def _within(folds: set[int], predictions: Sequence[Prediction]) -> list[Prediction]:
    return [each for each in predictions if each.scored.example.fold in folds]


def _settings(fitted: FittedQuestion) -> str:
    sentences = []
    if isinstance(head := fitted.head, LogisticHead):
        weights = (f"`{key}` {value:.3g} above {head.floors[key]:.4g}" for key, value in head.weights.items())
        sentences.append(f"Weights: {', '.join(weights)}.")
    sentences.append(f"The answer is {fitted.labels[1]} from a probability of {fitted.threshold:.2f}.")
    if least := fitted.least_probability:
        sentences.append(f"A report never gives it as less than {least}; the figures here do.")
    return f"{' '.join(sentences)} Confident means a probability of {DEFAULT_THRESHOLD} or more.\n"


def _subsets(predictions: Sequence[Prediction], question: str, recipe: Recipe) -> Rows:
    rows: Rows = {}
    for column in (column for column in recipe.report_by if column != question):
        values: Rows = defaultdict(list)
        for each in predictions:
            example = each.scored.example
            if value := example.answers.get(column) or example.columns.get(column):
                values[f"{example.source}, {column} {value}"].append(each)
        rows |= dict(sorted(values.items())) if len(values) > 1 else {}
    return rows


def _as_served(
    validation: Validation, identify: Validation | None, encoding: Encoding, recipe: Recipe
) -> Rows:
    """The first source again, as the cascade would meet it."""
    question, photographs = validation.question, validation.photographs
    rows = {
        "views that show the disc": [p for p in photographs if p.scored.encoded.measures.get("disc_visible")]
    }
    if (size := recipe.questions[question.name].eye_size) > 1:
        rows["each group as one eye"] = validation.groups
        rows[f"each photograph with {size - 1} {question.labels[0]} ones, as one eye"] = (
            validation.composed_eyes
        )
    if identify is None:
        return rows

    def asked(which: Validation, scored: Scored) -> tuple[float, bool]:
        fitted = which.without_fold[scored.example.fold]
        return (probability := fitted.probability([scored.encoded])), probability >= fitted.threshold

    rows["those that reach grading"] = [each for each in photographs if asked(identify, each.scored)[1]]
    if question.urgent:
        rows[f"{question.labels[1]} against every other eye, through both questions"] = [
            Prediction(
                each, answers.get(question.name) == question.labels[1], found * graded, is_found and is_graded
            )
            for each in unseen(encoding.sources[validation.sources[0]], encoding.seen)
            if question.name in (answers := each.example.answers)
            or answers.get(FINDING) == identify.question.labels[0]
            for (found, is_found), (graded, is_graded) in [(asked(identify, each), asked(validation, each))]
        ]
    return rows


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
        str(Proportion.of(found == truth)) if both else "",
        str(Proportion.of(found[truth])) if truth.any() else "",
        str(Proportion.of(~found[~truth])) if not truth.all() else "",
        f"{sensitivity_at(truth, probabilities, 0.9):.3f}" if both else "",
        f"{calibration_error(truth, probabilities):.3f}" if both else "",
        str(Proportion.of(confident_mild[truth])) if truth.any() else "",
    ]


def _by_stage(worse: str, predictions: Sequence[Prediction]) -> str:
    stages = defaultdict(list)
    for each in predictions:
        stages[each.scored.example.columns.get("stage", "")].append(each.found)
    rows = [[stage, str(Proportion.of(found))] for stage, found in sorted(stages.items()) if stage]
    return (
        table([f"Stage in {predictions[0].scored.example.source}", f"Called {worse}"], rows) if rows else ""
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


def _transfers(validation: Validation, encoding: Encoding, recipe: Recipe, folds: set[int]) -> str:
    """Ranked by the first measure alone, since the fitted head has seen both sides."""
    question = validation.question
    if not isinstance(settings := recipe.questions[question.name], MeasuresRecipe):
        return ""
    measure = settings.measures[0]
    rows = []
    for value, scored in encoding.transfers.items():
        alone = [[each] for each in labelled(question, recipe, scored)]
        if predictions := _within(folds, predict(question, validation.fitted, alone)):
            ranked = [
                replace(each, probability=expit(each.scored.encoded.measures[measure]))
                for each in predictions
            ]
            counts, area, _, _, _, sensitivity, *_ = _figures(ranked)
            rows.append([value, counts, area, sensitivity])
    header = [
        f"Encoder trained on one {recipe.transfer_by}",
        "Tested on the others",
        f"AUC of `{measure}` alone",
    ]
    return table([*header, "Sensitivity at specificity 0.90"], rows)
