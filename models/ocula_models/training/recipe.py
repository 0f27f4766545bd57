"""A recipe is a TOML file that holds every setting of a training run."""

import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ocula_models.runtime.manifest import EncoderSpec

RECIPES = Path(__file__).parent / "recipes"


class TrainingError(Exception):
    """The data or the recipe cannot be trained on. The message names the cause."""


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(_Settings):
    steps: int = Field(gt=1)
    batch: int = Field(gt=1)
    crop: int = Field(gt=0, multiple_of=16)
    learning_rate: float = Field(gt=0)
    trunk_rate_factor: float = Field(gt=0)
    hard_negative_weight: float = Field(ge=0)


class EncoderRecipe(_Settings):
    spec: EncoderSpec
    schedule: Schedule


class QuestionRecipe(_Settings):
    measures: tuple[str, ...]
    penalty: float = Field(gt=0)
    floor_quantile: float = Field(ge=0, lt=1)  # of the milder answer's values; a measure counts above it
    eye_size: int = Field(default=1, ge=1)  # calibrate on eyes of up to this many photographs
    sensitivity: float | None = Field(default=None, gt=0, lt=1)  # None: the threshold is a half


class Recipe(_Settings):
    seed: int = 0
    folds: int = Field(default=5, ge=3)
    tuning_folds: tuple[int, ...] = ()  # looked at while the recipe was chosen, so left out of the results
    transfer_by: str | None = None  # a column: train on one of its values, test on the others
    encoder: EncoderRecipe | None = None  # None keeps the shipped encoder and its check of kind
    questions: dict[str, QuestionRecipe]


def load_recipe(program: str, name: str) -> Recipe:
    """`name` is a shipped recipe or the path of a file."""
    shipped = {path.stem.removeprefix(f"{program}-"): path for path in RECIPES.glob(f"{program}-*.toml")}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise TrainingError(f"No recipe {name!r}. Give a TOML file or one of: {', '.join(sorted(shipped))}.")
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (ValidationError, tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TrainingError(f"{path} is not a valid recipe: {error}") from error
