"""What a card's sections share."""

from collections.abc import Sequence

from ocula_models.training.recipe import Recipe


def selections(recipe: Recipe) -> dict[str, set[int]]:
    """The folds under each heading."""
    every = set(range(recipe.folds))
    held_out = {"Held out": every - set(recipe.tuning_folds)}
    return held_out | {"All folds": every} if recipe.tuning_folds else held_out


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Empty if there are no rows."""
    lines = (header, ["---"] * len(header), *rows) if rows else ()
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
