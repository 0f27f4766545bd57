"""All the photographs of a training run, checked and split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ocula_models.programs.program import Program, Question
from ocula_models.training.examples import Example, read_examples
from ocula_models.training.recipe import Recipe, TrainingError
from ocula_models.training.split import assign_folds

MOST_OF_ANOTHER_KIND = 160  # from each source
FEWEST_GROUPS = 5  # with each answer, to fit a question


@dataclass(frozen=True)
class Dataset:
    sources: list[list[Example]]  # the first trains the encoder
    other_kinds: list[Example]

    def source_for(self, question: Question) -> int | None:
        """The first source with enough of both answers. One source, or the head would learn the camera."""
        for index, examples in enumerate(self.sources):
            groups = (
                {each.group for each in examples if each.answers.get(question.name) == label}
                for label in question.labels
            )
            if min(map(len, groups)) >= FEWEST_GROUPS:
                return index
        return None


def load_dataset(
    program: Program, recipe: Recipe, data: Sequence[Path], other_kinds: Mapping[Path, str]
) -> Dataset:
    sources = _without_repeats([read_examples(path, program.training_labels) for path in data])
    others = [
        replace(example, other_kind=kind)
        for path, kind in other_kinds.items()
        for example in sorted(_with_folds(read_examples(path, {}), recipe), key=lambda each: each.digest)[
            :MOST_OF_ANOTHER_KIND
        ]
    ]
    dataset = Dataset([_with_folds(examples, recipe) for examples in sources], others)
    identify = program.questions[0]
    if dataset.source_for(identify) != 0:
        raise TrainingError(
            f"{data[0]} needs photographs of at least {FEWEST_GROUPS} patients "
            f"for each of {' and '.join(identify.labels)}."
        )
    return dataset


def _with_folds(examples: list[Example], recipe: Recipe) -> list[Example]:
    folds = assign_folds(examples, recipe.folds, recipe.seed)
    return [replace(example, fold=fold) for example, fold in zip(examples, folds, strict=True)]


def _without_repeats(sources: list[list[Example]]) -> list[list[Example]]:
    """A repeated row is dropped. One photograph under two patients or labels would cross the split."""
    seen: dict[str, Example] = {}
    for example in (example for examples in sources for example in examples):
        first = seen.setdefault(example.digest, example)
        if (first.source, first.group, first.answers) != (example.source, example.group, example.answers):
            raise TrainingError(
                f"{first.path} and {example.path} are the same photograph, "
                "with another patient or label. Keep one."
            )
    return [[example for example in examples if seen[example.digest] is example] for examples in sources]
