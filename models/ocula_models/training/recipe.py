"""A recipe is a TOML file that holds every setting of a training run."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError

from ocula_models.runtime.specs import LocatorSpec, PatchSpec, SegmenterSpec

RECIPES = Path(__file__).parent / "recipes"
Flaw = Literal["blur", "glare", "exposure", "compression"]


class TrainingError(Exception):
    """The data or the recipe cannot be trained on. The message names the cause."""


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(_Settings):
    steps: int = Field(gt=1)
    batch: int = Field(gt=1)
    learning_rate: float = Field(gt=0)
    trunk_rate_factor: float = Field(gt=0)


class CropSchedule(Schedule):
    crop: int = Field(gt=0, multiple_of=16)
    hard_negative_weight: float = Field(ge=0)


class SegmenterRecipe(_Settings):
    spec: SegmenterSpec
    schedule: CropSchedule


class LocatorRecipe(_Settings):
    spec: LocatorSpec
    schedule: Schedule


class _QuestionRecipe(_Settings):
    sources: int = Field(default=1, ge=1)  # how many of those with its labels it is fitted on
    eye_size: int = Field(default=1, ge=1)  # calibrate on eyes of up to this many photographs
    sensitivity: float | None = Field(default=None, gt=0, lt=1)  # None: the threshold is a half
    least_probability: float = Field(default=0, ge=0, lt=0.5)  # of the worse answer


class MeasuresRecipe(_QuestionRecipe):
    head: Literal["measures"] = "measures"
    measures: tuple[str, ...]
    penalty: float = Field(gt=0)
    floor_quantile: float = Field(ge=0, lt=1)  # of the milder answer's values; a measure counts above it


class LinearRecipe(_QuestionRecipe):
    head: Literal["linear"]
    penalty: float = Field(gt=0)


class ReferenceRecipe(_QuestionRecipe):
    """For a question with too few of the worse answer to learn from."""

    head: Literal["reference"]
    measure: str
    quantile: float = Field(gt=0.5, lt=1)  # of the milder answer's values; above it the answer is the worse


def _head(settings: Any) -> Any:
    return settings.get("head", "measures") if isinstance(settings, dict) else getattr(settings, "head", None)


QuestionRecipe = Annotated[
    Annotated[MeasuresRecipe, Tag("measures")]
    | Annotated[LinearRecipe, Tag("linear")]
    | Annotated[ReferenceRecipe, Tag("reference")],
    Discriminator(_head),
]


class Recipe(_Settings):
    seed: int = 0
    folds: int = Field(default=5, ge=3)
    tuning_folds: tuple[int, ...] = ()  # looked at while the recipe was chosen, so left out of the results
    transfer_by: str | None = None  # a column: train on one of its values, test on the others
    report_by: tuple[str, ...] = ()  # columns or questions, for whose values the card has rows of their own
    # None keeps the shipped encoder, with its locator and check of kind. A name takes that program's.
    encoder: SegmenterRecipe | PatchSpec | str | None = None
    locator: LocatorRecipe | str | None = None
    most_of_another_kind: int = Field(default=160, gt=0)  # from each source
    fence_margin: float = Field(
        default=1.4, gt=0
    )  # of the check of kind, past nearly all its own photographs
    variations: int = Field(default=0, ge=0)  # of each photograph, for a linear head to learn from
    flaws: tuple[Flaw, ...] = ()
    references: tuple[str, ...] = ()  # measures whose values in normal photographs the bundle keeps
    questions: dict[str, QuestionRecipe]


def load_recipe(program: str, name: str) -> Recipe:
    """`name` is a shipped recipe or the path of a file. It may build on another, which it `extends`."""
    settings = _read(program, name)
    bases = set()
    while (base := str(settings.pop("extends", ""))) and base not in bases:
        bases.add(base)
        settings = _read(program, base) | settings
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        raise TrainingError(f"{name} is not a valid recipe: {error}") from error


def _read(program: str, name: str) -> dict[str, Any]:
    shipped = {path.stem.removeprefix(f"{program}-"): path for path in RECIPES.glob(f"{program}-*.toml")}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise TrainingError(f"No recipe {name!r}. Give a TOML file or one of: {', '.join(sorted(shipped))}.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TrainingError(f"{path} is not a valid recipe: {error}") from error
