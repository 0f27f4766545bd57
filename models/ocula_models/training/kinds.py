"""Fit the check that a photograph is of the kind that a program reads."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from ocula_models.runtime.manifest import KindCheck
from ocula_models.training.scoring import Scored

FENCE = 1.25  # times the distance of the farthest photograph of the right kind


def fit_kind_check(own_kind: str, scored: Sequence[Scored]) -> KindCheck:
    named = [each.example.other_kind or own_kind for each in scored]
    kinds = [own_kind, *sorted(set(named) - {own_kind})]
    classes = np.array([kinds.index(name) for name in named])
    embeddings = np.array([each.encoded.embedding for each in scored], np.float64)
    own = embeddings[classes == 0]
    check = KindCheck(
        kinds=tuple(kinds),
        centre=own.mean(axis=0).round(6).tolist(),
        spread=(own.std(axis=0) + 1e-6).round(7).tolist(),
        weights=(),
        biases=(),
        max_distance=0,
    )
    weights, biases = np.zeros((len(kinds), own.shape[1])), np.zeros(len(kinds))
    if len(kinds) > 1:
        model = LogisticRegression(C=0.1, max_iter=2000).fit(check.standardised(embeddings), classes)
        # For two classes scikit-learn gives the second one's row alone.
        weights[-len(model.coef_) :], biases[-len(model.coef_) :] = model.coef_, model.intercept_
    fitted = {
        "weights": weights.round(5).tolist(),
        "biases": biases.round(5).tolist(),
        "max_distance": FENCE * max(map(check.distance, own)),
    }
    return KindCheck.model_validate(dict(check) | fitted)
