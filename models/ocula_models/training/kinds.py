"""Fit the check that a photograph is of the kind that a program reads."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from ocula_models.runtime.manifest import KindCheck
from ocula_models.training.scoring import Scored

FENCE = 1.25  # times the distance of the farthest photograph of the right kind


def fit_kind_check(own_kind: str, scored: Sequence[Scored]) -> KindCheck:
    kinds = [own_kind, *sorted({each.example.other_kind for each in scored if each.example.other_kind})]
    classes = np.array([kinds.index(each.example.other_kind or own_kind) for each in scored])
    embeddings = np.array([each.embedding for each in scored], np.float64)
    centre, spread = embeddings[classes == 0].mean(axis=0), embeddings[classes == 0].std(axis=0) + 1e-6
    standardised = (embeddings - centre) / spread
    weights, biases = np.zeros((len(kinds), len(centre))), np.zeros(len(kinds))
    if len(kinds) > 1:
        model = LogisticRegression(C=0.1, max_iter=2000).fit(standardised, classes)
        # For two classes scikit-learn gives the second one's row alone.
        weights[-len(model.coef_) :], biases[-len(model.coef_) :] = model.coef_, model.intercept_
    return KindCheck(
        kinds=tuple(kinds),
        centre=centre.round(6).tolist(),
        spread=spread.round(7).tolist(),
        weights=weights.round(5).tolist(),
        biases=biases.round(5).tolist(),
        max_distance=FENCE * float(np.sqrt((standardised[classes == 0] ** 2).mean(axis=1)).max()),
    )
