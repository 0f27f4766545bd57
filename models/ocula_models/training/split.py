"""The one split: by group, balanced by label."""

import warnings
from collections import Counter
from collections.abc import Sequence

from sklearn.model_selection import StratifiedGroupKFold

from ocula_models.training.examples import Example
from ocula_models.training.recipe import TrainingError


def assign_folds(examples: Sequence[Example], folds: int, seed: int) -> list[int]:
    """A fold for each example of one source. The order of the rows plays no part."""
    if (groups := len({example.group for example in examples})) < folds:
        raise TrainingError(
            f"{examples[0].source} has {groups} patients; {folds} folds need at least {folds}."
        )
    strata = [repr(sorted(example.answers.items())) for example in examples]
    if max(Counter(strata).values()) < folds:  # too few to balance
        strata = [""] * len(strata)
    order = sorted(range(len(examples)), key=lambda index: (strata[index], examples[index].digest))
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    assigned = [0] * len(examples)
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "The least populated class"
        )  # a rare label need not be in every fold
        splits = list(splitter.split(order, [strata[i] for i in order], [examples[i].group for i in order]))
    for fold, (_, held_out) in enumerate(splits):
        for position in held_out:
            assigned[order[position]] = fold
    return assigned
