"""All the photographs of a training run, checked and split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ocula_models.programs.program import Program, Question
from ocula_models.training.examples import Example, read_examples
from ocula_models.training.recipe import QuestionRecipe, Recipe, ReferenceRecipe, TrainingError
from ocula_models.training.split import assign_folds

FEWEST_GROUPS = 5  # with each answer, to fit a question


@dataclass(frozen=True)
class Dataset:
    sources: list[list[Example]]  # the first trains a segmenter
    other_kinds: list[Example]

    @property
    def everything(self) -> list[Example]:
        return [each for examples in (*self.sources, self.other_kinds) for each in examples]

    def sources_for(self, question: Question, recipe: QuestionRecipe) -> list[int]:
        """The first with enough of both answers; none if there is none.

        One source unless the recipe asks for more, or the head would learn the camera.
        """
        needed = question.labels[:1] if isinstance(recipe, ReferenceRecipe) else question.labels
        labelled = [
            index
            for index, examples in enumerate(self.sources)
            if any(question.name in each.answers for each in examples)
        ]
        for start in range(len(labelled)):
            chosen = labelled[start : start + recipe.sources]
            examples = [each for index in chosen for each in self.sources[index]]
            groups = (
                {(each.source, each.group) for each in examples if each.answers.get(question.name) == label}
                for label in needed
            )
            if min(map(len, groups)) >= FEWEST_GROUPS:
                return chosen
        return []


def load_dataset(
    program: Program, recipe: Recipe, data: Sequence[Path], other_kinds: Mapping[Path, str]
) -> Dataset:
    sources = _without_repeats([read_examples(path, program.training_labels) for path in data])
    others = [
        replace(example, other_kind=kind)
        for path, kind in other_kinds.items()
        for example in sorted(_with_folds(read_examples(path, {}), recipe), key=lambda each: each.digest)[
            : recipe.most_of_another_kind
        ]
    ]
    dataset = Dataset([_with_folds(examples, recipe) for examples in sources], others)
    identify = program.questions[0]
    fitted_on = [dataset.sources_for(each, recipe.questions[each.name]) for each in program.questions]
    # The shipped heads can stand in for missing labels only behind the shipped encoder.
    if 0 not in (fitted_on[0] if recipe.encoder else [index for each in fitted_on for index in each]):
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
