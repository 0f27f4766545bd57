"""Fit a linear head to embeddings, and score each photograph by one that did not learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from ocula_models.evaluation.statistics import balanced_weights
from ocula_models.imaging.arrays import Floats
from ocula_models.runtime.heads import LinearHead
from ocula_models.training.recipe import TrainingError
from ocula_models.training.scoring import Scored


@dataclass(frozen=True)
class Rows:
    """A row for each photograph, each variation of it, and each copy with its opacity painted out."""

    embeddings: Floats
    truth: Floats
    folds: Floats
    plain: Floats  # whether it is no variation
    painted: Floats


def rows_of(scored: Sequence[Scored], truth: Floats, *, with_cleared: bool) -> Rows:
    rows = [
        (embedding, worse and not painted, each.example.fold, position == 0, painted)
        for each, worse in zip(scored, truth, strict=True)
        for painted, views in (
            (False, [each.encoded.embedding, *each.variations]),
            (True, each.cleared if with_cleared else []),
        )
        for position, embedding in enumerate(views)
    ]
    return Rows(*map(np.array, zip(*rows, strict=True)))


def fit_head(embeddings: Floats, truth: Floats, penalty: float) -> LinearHead:
    if truth.all() or not truth.any():
        raise TrainingError("Too few patients with each answer: two folds hold all of one.")
    # Scaled so that a penalty means the same for any number of features.
    centre, spread = embeddings.mean(axis=0), (embeddings.std(axis=0) + 1e-6) * embeddings.shape[1] ** 0.5
    model = LogisticRegression(C=1 / penalty, tol=1e-5, max_iter=1000)
    model.fit((embeddings - centre) / spread, truth, sample_weight=balanced_weights(truth))
    weights = (model.coef_[0] / spread).astype(np.float64).round(6)
    return LinearHead(weights=weights.tolist(), bias=round(float(model.intercept_[0] - weights @ centre), 6))


def inner_scores(rows: Rows, penalty: float) -> Floats:
    """A head separates what it learnt from far too well to be calibrated on that."""
    scores = np.zeros(len(rows.truth))
    for fold in np.unique(rows.folds):
        inside = rows.folds == fold
        head = fit_head(rows.embeddings[~inside], rows.truth[~inside], penalty)
        scores[inside] = rows.embeddings[inside] @ head.weights + head.bias
    return scores
