"""Fit a question's head, calibration and threshold."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from ocula_models.evaluation.statistics import balanced_weights
from ocula_models.imaging.arrays import Floats
from ocula_models.programs.program import FINDING, Question
from ocula_models.runtime.heads import Calibration, FittedQuestion, LinearHead, LogisticHead, Measures
from ocula_models.runtime.referral import DEFAULT_THRESHOLD
from ocula_models.training import linear
from ocula_models.training.recipe import (
    LinearRecipe,
    MeasuresRecipe,
    QuestionRecipe,
    ReferenceRecipe,
    TrainingError,
)
from ocula_models.training.scoring import Scored

Photograph = TypeVar("Photograph")


def truth_of(question: Question, scored: Sequence[Scored]) -> Floats:
    return np.array([each.example.answers[question.name] == question.labels[1] for each in scored], bool)


def compose_eyes(
    photographs: Sequence[Photograph], truth: Floats, size: int, rng: np.random.Generator
) -> list[list[Photograph]]:
    """Make each photograph an eye of `size` by adding mild ones, so that disease shows in one view only."""
    mild = np.flatnonzero(~truth)

    def eye(index: int) -> list[Photograph]:
        others = mild[mild != index]
        added = rng.choice(others, min(size - 1, len(others)), replace=False)
        return [photographs[i] for i in [index, *added]]

    return [eye(index) for index in range(len(photographs))]


def fit_question(
    question: Question, recipe: QuestionRecipe, scored: Sequence[Scored], seed: int
) -> FittedQuestion:
    """The head learns from single photographs; calibration sees eyes of every size."""
    truth = truth_of(question, scored)
    if isinstance(recipe, ReferenceRecipe):
        return _place_among_mild(question, recipe, [each.encoded.measures for each in scored], truth)
    if truth.all() or not truth.any():
        raise TrainingError(f"Too few patients with each {question.name}: one fold holds all of one answer.")
    rng = np.random.default_rng(seed)
    sizes = list(range(1, recipe.eye_size + 1)) * 4
    head: LinearHead | LogisticHead
    if isinstance(recipe, LinearRecipe):
        rows = linear.rows_of(scored, truth, with_cleared=question.name == FINDING)
        head = linear.fit_head(rows.embeddings, rows.truth, recipe.penalty)
        alone, truth = linear.inner_scores(rows, recipe.penalty)[rows.plain], rows.truth[rows.plain]
        scores = [max(eye) for size in sizes for eye in compose_eyes(list(alone), truth, size, rng)]
    else:
        signs = [each.encoded for each in scored]
        head = _fit_measures(recipe, [each.measures for each in signs], truth)
        alone = np.array([head.score([each]) for each in signs])
        scores = [head.score(eye) for size in sizes for eye in compose_eyes(signs, truth, size, rng)]
    eyes_truth = np.tile(truth, len(sizes))
    # Platt's targets: short of 0 and 1 by as much as the number of real photographs leaves open.
    worse, mild = truth.sum(), (~truth).sum()
    targets = np.where(eyes_truth, (worse + 1) / (worse + 2), 1 / (mild + 2))
    (slope,), intercept = _logistic(np.array(scores)[:, None], eyes_truth, targets, penalty=1e-6)
    calibration = Calibration(slope=slope, intercept=intercept)
    threshold = 0.5
    if recipe.sensitivity is not None:
        # On single photographs, since further views can only raise an eye's score.
        cut = float(np.quantile(alone[truth], 1 - recipe.sensitivity))
        # Never above a half: an eye that is likelier diseased than not is not called normal. And never so
        # low that disease which no photograph shows would make every eye an alarm.
        lowest = recipe.least_probability + 1 - DEFAULT_THRESHOLD
        threshold = float(np.clip(calibration.probability(cut), lowest, 0.5))
    return FittedQuestion(
        labels=question.labels,
        head=head,
        calibration=calibration,
        threshold=threshold,
        evidence="provisional",
        least_probability=recipe.least_probability,
    )


def _place_among_mild(
    question: Question, recipe: ReferenceRecipe, measures: Sequence[Measures], truth: Floats
) -> FittedQuestion:
    """A logistic curve that gives a half at the recipe's quantile, and 1 - quantile at the median."""
    mild = [each[recipe.measure] for each, worse in zip(measures, truth, strict=True) if not worse]
    if len(set(mild)) < 2:
        raise TrainingError(f"Too few {question.labels[0]} photographs give a {recipe.measure}.")
    median, limit = np.quantile(mild, [0.5, recipe.quantile])
    slope = logit(recipe.quantile) / max(limit - median, 1e-9)
    return FittedQuestion(
        labels=question.labels,
        head=LogisticHead(weights={recipe.measure: 1}, floors={recipe.measure: median}, bias=median - limit),
        calibration=Calibration(slope=slope, intercept=0),
        threshold=0.5,
        evidence="provisional",
        least_probability=recipe.least_probability,
    )


def _fit_measures(recipe: MeasuresRecipe, measures: Sequence[Measures], truth: Floats) -> LogisticHead:
    """Each measure counts only above what mild eyes usually show.

    So one bad sign is not outweighed by a good one, and a measure that could not be taken (no disc in
    view) says nothing either way.
    """
    values = np.array([[one.get(name, np.nan) for name in recipe.measures] for one in measures])
    floors = np.array([_floor(column, truth, recipe.floor_quantile) for column in values.T])
    excess = np.nan_to_num(np.maximum(values - floors, 0))
    spread = excess.std(axis=0) + 1e-9
    weights, bias = _logistic(excess / spread, truth, truth.astype(float), recipe.penalty)
    return LogisticHead(
        weights=dict(zip(recipe.measures, (weights / spread).tolist(), strict=True)),
        floors=dict(zip(recipe.measures, floors.tolist(), strict=True)),
        bias=bias,
    )


def _floor(values: Floats, truth: Floats, quantile: float) -> float:
    mild = values[~truth & ~np.isnan(values)]
    return float(np.quantile(mild, quantile)) if len(mild) else 0.0


def _logistic(features: Floats, truth: Floats, targets: Floats, penalty: float) -> tuple[Floats, float]:
    """Balanced logistic regression with no negative weight, which scikit-learn does not offer."""
    design = np.column_stack([features, np.ones(len(features))])
    shares = balanced_weights(truth)
    penalties = np.append(np.full(features.shape[1], penalty), 0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = design @ weights
        value = shares @ (np.logaddexp(0, logits) - targets * logits) + penalties @ weights**2 / 2
        return value, design.T @ (shares * (expit(logits) - targets)) + penalties * weights

    bounds = [(0, None)] * features.shape[1] + [(None, None)]
    weights = minimize(loss, np.zeros(design.shape[1]), jac=True, bounds=bounds).x
    return weights[:-1], float(weights[-1])
