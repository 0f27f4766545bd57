"""Proportions and ROC figures with their intervals. Every published figure comes through here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

from ocula_models.imaging.arrays import Floats


@dataclass(frozen=True)
class Proportion:
    count: int
    total: int

    @classmethod
    def of(cls, outcomes: Sequence[bool] | Floats) -> "Proportion":
        return cls(int(np.sum(outcomes)), len(outcomes))

    @property
    def interval(self) -> tuple[float, float]:
        """Exact (Clopper-Pearson), 95%."""
        low, high = stats.binomtest(self.count, self.total).proportion_ci(method="exact")
        return float(low), float(high)

    def __str__(self) -> str:
        if not self.total:
            return "none to count"
        low, high = self.interval
        return f"{self.count}/{self.total} = {self.count / self.total:.3f} ({low:.3f}-{high:.3f})"


def auc(truth: Floats, scores: Floats) -> float:
    return float(roc_auc_score(truth, scores))


def auc_interval(
    truth: Floats, scores: Floats, groups: Sequence[str], repeats: int = 500
) -> tuple[float, float]:
    """95%, by resampling whole groups: one infant's photographs are not independent."""
    rng = np.random.default_rng(0)
    names, membership = np.unique(groups, return_inverse=True)
    values = []
    for _ in range(repeats):
        weights = rng.multinomial(len(names), np.full(len(names), 1 / len(names)))[membership]
        if len(np.unique(truth[weights > 0])) == 2:
            values.append(roc_auc_score(truth, scores, sample_weight=weights))
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def sensitivity_at(truth: Floats, scores: Floats, specificity: float) -> float:
    false_alarms, found, _ = roc_curve(truth, scores, drop_intermediate=False)
    return float(found[false_alarms <= 1 - specificity + 1e-9].max())


def balanced_weights(truth: Floats) -> Floats:
    """They sum to a half for each class."""
    weights: Floats = np.where(truth, 0.5 / truth.sum(), 0.5 / (~truth).sum())
    return weights


def calibration_error(truth: Floats, probabilities: Floats, bins: int = 5) -> float:
    """The mean gap between probability and frequency, with both classes weighed equally."""
    position = np.minimum((probabilities * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(position, balanced_weights(truth) * (probabilities - truth))).sum())


def box_overlap(first: Sequence[float], second: Sequence[float]) -> float:
    """Intersection over union of two boxes, each as left, top, right and bottom."""
    starts, ends = np.array([first[:2], second[:2]]), np.array([first[2:], second[2:]])
    shared = np.maximum(ends.min(axis=0) - starts.max(axis=0), 0).prod()
    return float(shared / ((ends - starts).prod(axis=1).sum() - shared))
