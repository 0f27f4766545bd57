"""Fit a question's head, calibration and threshold to measures."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ocula_models.evaluation.statistics import balanced_weights
from ocula_models.imaging.arrays import Floats
from ocula_models.programs.program import Question
from ocula_models.runtime.cascade import bind
from ocula_models.runtime.manifest import Calibration, FittedQuestion, LogisticHead, Measures
from ocula_models.runtime.referral import DEFAULT_THRESHOLD
from ocula_models.training.recipe import QuestionRecipe


def compose_eyes(
    measures: Sequence[Measures], truth: Floats, size: int, rng: np.random.Generator
) -> list[Measures]:
    """Make each photograph an eye of `size` by adding mild ones, so that disease shows in one view only."""
    mild = np.flatnonzero(~truth)

    def eye(index: int) -> Measures:
        others = mild[mild != index]
        return bind(
            measures[i] for i in [index, *rng.choice(others, min(size - 1, len(others)), replace=False)]
        )

    return [eye(index) for index in range(len(measures))]


def fit_question(
    question: Question, recipe: QuestionRecipe, measures: Sequence[Measures], truth: Floats, seed: int
) -> FittedQuestion:
    """The head learns from single photographs; calibration sees eyes of every size."""
    head = _fit_head(recipe, measures, truth)
    rng = np.random.default_rng(seed)
    sizes = list(range(1, recipe.eye_size + 1)) * 4
    scores = np.array([head.score(eye) for size in sizes for eye in compose_eyes(measures, truth, size, rng)])
    eyes_truth = np.tile(truth, len(sizes))
    # Platt's targets: short of 0 and 1 by as much as the number of real photographs leaves open.
    worse, mild = truth.sum(), (~truth).sum()
    targets = np.where(eyes_truth, (worse + 1) / (worse + 2), 1 / (mild + 2))
    (slope,), intercept = _logistic(scores[:, None], eyes_truth, targets, penalty=1e-6)
    calibration = Calibration(slope=slope, intercept=intercept)
    threshold = 0.5
    if recipe.sensitivity is not None:
        # On single photographs, since further views can only raise an eye's score.
        alone = np.array([head.score(each) for each in measures])
        cut = float(np.quantile(alone[truth], 1 - recipe.sensitivity))
        # Never above a half: an eye that is likelier diseased than not is not called normal. And never so
        # low that disease which no photograph shows would make every eye an alarm.
        threshold = float(np.clip(calibration.probability(cut), 1 - DEFAULT_THRESHOLD, 0.5))
    return FittedQuestion(
        labels=question.labels,
        head=head,
        calibration=calibration,
        threshold=threshold,
        evidence="provisional",
    )


def _fit_head(recipe: QuestionRecipe, measures: Sequence[Measures], truth: Floats) -> LogisticHead:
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
