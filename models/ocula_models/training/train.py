"""A whole training run: data and a recipe in, a bundle with its card out."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ocula_models.programs.program import FINDING, Program
from ocula_models.runtime.bundle import CARD, MANIFEST, Bundle, bundle_id, load_bundle, weights_path
from ocula_models.runtime.heads import FittedQuestion, LinearHead
from ocula_models.runtime.manifest import ENCODER, Encoder, Manifest
from ocula_models.runtime.specs import PatchSpec
from ocula_models.training.card import write_card
from ocula_models.training.dataset import Dataset, load_dataset
from ocula_models.training.encoding import Encoding, encode_dataset, reader_of
from ocula_models.training.pictures import locate
from ocula_models.training.recipe import LinearRecipe, Recipe, TrainingError
from ocula_models.training.scoring import Scored
from ocula_models.training.validation import Validation, cross_validate, judge_evidence, untuned

log = logging.getLogger(__name__)
USUAL_FROM = 32  # normal photographs, whose mean map a heat map is measured against


def train(
    *,
    program: Program,
    recipe: Recipe,
    data: Sequence[Path],
    other_kinds: Mapping[Path, str],
    out: Path,
    work: Path,
    notes: str = "",
) -> Bundle:
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise TrainingError(f"{out} is not empty. Name a new folder, so that no model is overwritten.")
    if missing := [question.name for question in program.questions if question.name not in recipe.questions]:
        raise TrainingError(f"The recipe has no settings for the question {' or '.join(missing)}.")
    if other_kinds and not recipe.encoder:
        raise TrainingError(
            "This recipe keeps the shipped check of kind, so it takes no pictures of other kinds."
        )
    dataset = load_dataset(program, recipe, data, other_kinds)
    encoding = encode_dataset(program, recipe, dataset, work)
    validations = _validate(program, recipe, dataset, encoding)
    questions = {
        question.name: _judged(validations[question.name], recipe, encoding)
        if question.name in validations
        else _shipped_question(program, question.name, encoding)
        for question in program.questions
    }
    if FINDING in validations:
        questions[FINDING] = _with_usual_map(program, questions[FINDING], encoding)
    manifest = Manifest(
        program=program.name,
        encoders={
            role: Encoder(spec=each.network.spec, trained_on=tuple(sorted(each.trained_on)))
            for role, each in encoding.networks.items()
        },
        kind_check=encoding.kind_check,
        questions=questions,
        digests={role: each.network.digest for role, each in encoding.networks.items()},
        references=_references(program, recipe, encoding),
    )
    written = f"{manifest.model_dump_json()}\n".encode()
    title = f"# Model card: {program.title}\n\nBundle `{bundle_id(program.name, written)}`.\n"
    card = write_card(program, recipe, manifest, encoding, validations)
    out.mkdir(parents=True, exist_ok=True)
    for role, each in encoding.networks.items():
        if each.network.file:
            shutil.copyfile(each.network.file, weights_path(out, role))
    (out / CARD).write_text("\n".join(filter(None, [title, notes, card])), encoding="utf-8")
    (out / MANIFEST).write_bytes(written)
    return load_bundle(program, out)


def _validate(
    program: Program, recipe: Recipe, dataset: Dataset, encoding: Encoding
) -> dict[str, Validation]:
    """Of each question that has enough labels."""
    validations = {}
    for question in program.questions:
        settings = recipe.questions[question.name]
        if isinstance(settings, LinearRecipe) != isinstance(
            encoding.networks[ENCODER].network.spec, PatchSpec
        ):
            raise TrainingError(f"The recipe's head for {question.name} cannot read what this encoder gives.")
        if sources := dataset.sources_for(question, settings):
            log.info("Fitting the %s", question.name)
            validations[question.name] = cross_validate(
                question, recipe, encoding.sources, sources, encoding.seen
            )
    return validations


def _judged(validation: Validation, recipe: Recipe, encoding: Encoding) -> FittedQuestion:
    main = encoding.sources[validation.sources[0]][0].example.source
    held_out = [
        each for each in untuned(validation.photographs, recipe) if each.scored.example.source == main
    ]
    evidence = judge_evidence(validation.question, held_out)
    log.info("Question %s: %s", validation.question.name, evidence)
    return validation.fitted.model_copy(update={"evidence": evidence})


def _shipped_question(program: Program, name: str, encoding: Encoding) -> FittedQuestion:
    shipped = load_bundle(program)
    fitted = shipped.manifest.questions[name]
    if (
        isinstance(fitted.head, LinearHead)
        and shipped.networks[ENCODER] != encoding.networks[ENCODER].network
    ):
        raise TrainingError(
            f"The data has too few labels for the {name}, and the shipped one needs its own encoder."
        )
    return fitted.model_copy(update={"evidence": "provisional"})


def _normal(program: Program, scored: Sequence[Scored]) -> list[Scored]:
    normal = (each for each in scored if each.example.answers.get(FINDING) == program.normal)
    return sorted(normal, key=lambda each: each.example.digest)


def _with_usual_map(program: Program, fitted: FittedQuestion, encoding: Encoding) -> FittedQuestion:
    """Some places add to the score in every eye. Without this, a heat map would show them and not disease."""
    if not isinstance(head := fitted.head, LinearHead):
        return fitted
    reader = reader_of(program, encoding.networks)
    maps = []
    for each in _normal(program, [each for scored in encoding.sources for each in scored])[:USUAL_FROM]:
        decoded, region = locate(each.example, reader)
        maps.append(reader.encode(decoded.pixels, region, head).maps[FINDING])
    usual = tuple(np.mean(maps, axis=0).round(6).ravel().tolist())
    return fitted.model_copy(update={"head": head.model_copy(update={"usual": usual})})


def _references(program: Program, recipe: Recipe, encoding: Encoding) -> dict[str, tuple[float, ...]]:
    normal = [each.encoded.measures for each in _normal(program, encoding.sources[0])]
    values = {
        name: sorted(round(each[name], 5) for each in normal if name in each) for name in recipe.references
    }
    return {name: tuple(found) for name, found in values.items() if found}
