"""Predict each photograph with a question that was fitted, calibrated and thresholded without its fold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ocula_models.evaluation.statistics import auc
from ocula_models.imaging.arrays import Floats
from ocula_models.programs.program import Question
from ocula_models.runtime.cascade import bind
from ocula_models.runtime.manifest import Evidence, FittedQuestion, Measures
from ocula_models.training.questions import compose_eyes, fit_question
from ocula_models.training.recipe import Recipe, TrainingError
from ocula_models.training.scoring import Scored

MEASURED_AUC = 0.90
MEASURED_PHOTOGRAPHS = 30  # of each answer


@dataclass(frozen=True)
class Prediction:
    scored: Scored  # the photograph, or the first of an eye's
    truth: bool  # whether the worse answer is right
    probability: float
    found: bool


@dataclass(frozen=True)
class Validation:
    photographs: list[Prediction]
    groups: list[Prediction]  # a group's photographs with one label, bound as one eye
    composed_eyes: list[Prediction]


def labelled(question: Question, scored: Sequence[Scored]) -> list[Scored]:
    """In an order of their own, so that the order of a table's rows changes nothing."""
    return sorted(
        (each for each in scored if question.name in each.example.answers), key=lambda s: s.example.digest
    )


def truth_of(question: Question, scored: Sequence[Scored]) -> Floats:
    return np.array([each.example.answers[question.name] == question.labels[1] for each in scored], bool)


def fit(question: Question, recipe: Recipe, scored: Sequence[Scored]) -> FittedQuestion:
    truth = truth_of(question, scored)
    if truth.all() or not truth.any():
        raise TrainingError(f"Too few patients with each {question.name}: one fold holds all of one answer.")
    return fit_question(
        question, recipe.questions[question.name], [s.measures for s in scored], truth, recipe.seed
    )


def predict(
    question: Question,
    fitted: FittedQuestion,
    scored: Sequence[Scored],
    measures: Sequence[Measures] | None = None,
) -> list[Prediction]:
    probabilities = map(fitted.probability, measures or [each.measures for each in scored])
    return [
        Prediction(each, bool(truth), probability, probability >= fitted.threshold)
        for each, truth, probability in zip(scored, truth_of(question, scored), probabilities, strict=True)
    ]


def cross_validate(
    question: Question, recipe: Recipe, scored: Sequence[Scored], seen: frozenset[str]
) -> Validation:
    validation = Validation([], [], [])
    rng = np.random.default_rng(recipe.seed)
    seen_groups = {each.example.group for each in scored if each.example.digest in seen}
    for fold in range(recipe.folds):
        held_out = [
            each for each in scored if each.example.fold == fold and each.example.group not in seen_groups
        ]
        if not held_out:
            continue
        fitted = fit(question, recipe, [each for each in scored if each.example.fold != fold])
        validation.photographs.extend(predict(question, fitted, held_out))
        groups = defaultdict(list)
        for each in held_out:
            groups[each.example.group, each.example.answers[question.name]].append(each)
        bound = [bind(each.measures for each in members) for members in groups.values()]
        validation.groups.extend(
            predict(question, fitted, [members[0] for members in groups.values()], bound)
        )
        size = recipe.questions[question.name].eye_size
        eyes = compose_eyes([each.measures for each in held_out], truth_of(question, held_out), size, rng)
        validation.composed_eyes.extend(predict(question, fitted, held_out, eyes))
    return validation


def judge_evidence(predictions: Sequence[Prediction]) -> Evidence:
    truth = np.array([each.truth for each in predictions], bool)
    columns = [each.scored.example.columns for each in predictions]
    trusted = not any(
        "ungrouped" in row or row.get("label_source", "").casefold().startswith("model") for row in columns
    )
    if not trusted or min(truth.sum(), (~truth).sum()) < MEASURED_PHOTOGRAPHS:
        return "provisional"
    return (
        "measured"
        if auc(truth, np.array([each.probability for each in predictions])) >= MEASURED_AUC
        else "provisional"
    )
