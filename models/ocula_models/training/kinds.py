"""Fit the check that a photograph is of the kind that a program reads."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from ocula_models.imaging.arrays import Floats
from ocula_models.programs.program import Program
from ocula_models.runtime.manifest import Fence, KindCheck
from ocula_models.training.recipe import Recipe
from ocula_models.training.scoring import Scored

WAYS = 24
READ_QUANTILE = 0.99
SHOWN_QUANTILE = 0.9  # an iris view that is missed costs a referral; a retina taken for one would go unread


def fit_kind_check(program: Program, recipe: Recipe, scored: Sequence[Scored]) -> KindCheck:
    named = np.array([each.example.other_kind or program.reads for each in scored])
    kinds = [program.reads, *sorted(set(named.tolist()) - {program.reads})]
    embeddings = np.array([each.overview for each in scored], np.float64)
    folds = np.array([each.example.fold for each in scored])
    limits = {program.reads: (READ_QUANTILE, recipe.fence_margin), program.shows: (SHOWN_QUANTILE, 1)}
    fences = {
        kind: _fit_fence(embeddings[named == kind], folds[named == kind], *limits[kind])
        for kind in kinds
        if kind in limits
    }
    weights, biases = np.zeros((len(kinds), embeddings.shape[1])), np.zeros(len(kinds))
    if len(kinds) > 1:
        model = LogisticRegression(C=0.1, max_iter=2000)
        model.fit(fences[program.reads].standardised(embeddings), [kinds.index(name) for name in named])
        # For two classes scikit-learn gives the second one's row alone.
        weights[-len(model.coef_) :], biases[-len(model.coef_) :] = model.coef_, model.intercept_
    return KindCheck(
        kinds=kinds, weights=weights.round(5).tolist(), biases=biases.round(5).tolist(), fences=fences
    )


def _fit_fence(embeddings: Floats, folds: Floats, quantile: float, margin: float) -> Fence:
    """Its limit comes from photographs that it was not fitted on, which lie farther out."""
    distances = [
        _around(embeddings[folds != fold]).distance(embeddings[folds == fold]) for fold in set(folds)
    ]
    limit = margin * float(np.quantile(np.concatenate(distances), quantile))
    return _around(embeddings).model_copy(update={"limit": round(limit, 4)})


def _around(embeddings: Floats) -> Fence:
    centre, spread = embeddings.mean(axis=0).round(5), (embeddings.std(axis=0) + 1e-4).round(5)
    count = max(1, min(WAYS, len(embeddings) // 8))
    _, _, ways = randomized_svd((embeddings - centre) / spread, count, random_state=0)
    return Fence(centre=centre.tolist(), spread=spread.tolist(), ways=ways.round(4).tolist(), limit=0)
