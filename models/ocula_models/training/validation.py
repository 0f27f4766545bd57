"""Predict each photograph with a question that was fitted, calibrated and thresholded without its fold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ocula_models.evaluation.statistics import auc
from ocula_models.programs.program import Question
from ocula_models.runtime.heads import Evidence, FittedQuestion
from ocula_models.training.questions import compose_eyes, fit_question, truth_of
from ocula_models.training.recipe import Recipe, ReferenceRecipe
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
    question: Question
    fitted: FittedQuestion  # on every fold
    without_fold: list[FittedQuestion]
    sources: list[int]  # those that it was fitted on
    photographs: list[Prediction] = field(default_factory=list)
    groups: list[Prediction] = field(default_factory=list)  # a group's photographs with one label, as one eye
    composed_eyes: list[Prediction] = field(default_factory=list)


def labelled(question: Question, recipe: Recipe, scored: Iterable[Scored]) -> list[Scored]:
    """In an order of their own, so that the order of a table's rows changes nothing."""
    settings = recipe.questions[question.name]
    if isinstance(settings, ReferenceRecipe):  # without the measure a photograph gets no answer
        scored = (each for each in scored if settings.measure in each.encoded.measures)
    return sorted(
        (each for each in scored if question.name in each.example.answers), key=lambda s: s.example.digest
    )


def unseen(scored: Sequence[Scored], seen: frozenset[str]) -> list[Scored]:
    """Without the groups that the encoder learnt from."""
    groups = {(each.example.source, each.example.group) for each in scored if each.example.digest in seen}
    return [each for each in scored if (each.example.source, each.example.group) not in groups]


def as_eyes(question: Question, scored: Iterable[Scored]) -> list[list[Scored]]:
    groups = defaultdict(list)
    for each in scored:
        groups[each.example.source, each.example.group, each.example.answers[question.name]].append(each)
    return list(groups.values())


def predict(question: Question, fitted: FittedQuestion, eyes: Sequence[Sequence[Scored]]) -> list[Prediction]:
    firsts = [eye[0] for eye in eyes]
    probabilities = (fitted.probability([each.encoded for each in eye]) for eye in eyes)
    return [
        Prediction(each, bool(truth), probability, probability >= fitted.threshold)
        for each, truth, probability in zip(firsts, truth_of(question, firsts), probabilities, strict=True)
    ]


def cross_validate(
    question: Question,
    recipe: Recipe,
    every_source: Sequence[Sequence[Scored]],
    sources: list[int],
    seen: frozenset[str],
) -> Validation:
    settings = recipe.questions[question.name]
    scored = labelled(question, recipe, (each for index in sources for each in every_source[index]))
    without_fold = [
        fit_question(question, settings, [each for each in scored if each.example.fold != fold], recipe.seed)
        for fold in range(recipe.folds)
    ]
    validation = Validation(
        question, fit_question(question, settings, scored, recipe.seed), without_fold, sources
    )
    rng = np.random.default_rng(recipe.seed)
    for fold, fitted in enumerate(without_fold):
        held_out = [each for each in unseen(scored, seen) if each.example.fold == fold]
        composed = compose_eyes(held_out, truth_of(question, held_out), settings.eye_size, rng)
        validation.photographs.extend(predict(question, fitted, [[each] for each in held_out]))
        validation.groups.extend(predict(question, fitted, as_eyes(question, held_out)))
        validation.composed_eyes.extend(predict(question, fitted, composed))
    return validation


def untuned(predictions: Iterable[Prediction], recipe: Recipe) -> list[Prediction]:
    return [each for each in predictions if each.scored.example.fold not in recipe.tuning_folds]


def judge_evidence(question: Question, predictions: Sequence[Prediction]) -> Evidence:
    """Of one source's predictions."""
    truth = np.array([each.truth for each in predictions], bool)
    examples = [each.scored.example for each in predictions]
    trusted = not any(
        "ungrouped" in each.columns or question.name in each.model_labelled for each in examples
    )
    if not trusted or min(truth.sum(), (~truth).sum()) < MEASURED_PHOTOGRAPHS:
        return "provisional"
    return (
        "measured"
        if auc(truth, np.array([each.probability for each in predictions])) >= MEASURED_AUC
        else "provisional"
    )
