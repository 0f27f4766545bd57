"""A whole training run: data and a recipe in, a bundle with its card out."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from ocula_models.programs.program import FINDING, Program
from ocula_models.runtime.bundle import CARD, MANIFEST, Bundle, file_digest, load_bundle, weights_path
from ocula_models.runtime.manifest import FittedQuestion, Manifest
from ocula_models.training import card
from ocula_models.training.dataset import Dataset, load_dataset
from ocula_models.training.encoding import Encoding, keep_encoder, train_encoder
from ocula_models.training.recipe import Recipe, TrainingError
from ocula_models.training.validation import cross_validate, fit, judge_evidence, labelled

log = logging.getLogger(__name__)
ENCODER = "encoder"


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
    if recipe.encoder:
        encoding = train_encoder(program, recipe, recipe.encoder, dataset, work)
    else:
        encoding = keep_encoder(program, dataset)
    questions, sections = _fit_questions(program, recipe, dataset, encoding)
    manifest = Manifest(
        program=program.name,
        encoders={ENCODER: encoding.encoder},
        kind_check=encoding.kind_check,
        questions=questions,
        digests={ENCODER: file_digest(encoding.weights)},
    )
    title = f"# Model card: {program.title}\n\nBundle `{Bundle(out, manifest).id}`.\n"
    parts = [
        title,
        notes,
        card.method_section(recipe),
        *sections,
        card.checks_section(program, encoding, recipe),
    ]
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(encoding.weights, weights_path(out, ENCODER))
    (out / CARD).write_text("\n".join(filter(None, parts)), encoding="utf-8")
    (out / MANIFEST).write_text(manifest.model_dump_json() + "\n", encoding="utf-8")
    return load_bundle(program, out)


def _fit_questions(
    program: Program, recipe: Recipe, dataset: Dataset, encoding: Encoding
) -> tuple[dict[str, FittedQuestion], list[str]]:
    questions: dict[str, FittedQuestion] = {}
    sections = []
    for question in program.questions:
        if (source := dataset.source_for(question)) is None:
            shipped = load_bundle(program)
            fitted = shipped.manifest.questions[question.name].model_copy(update={"evidence": "provisional"})
            heading = f"## {question.name.capitalize()} (provisional)"
            sections.append(
                f"{heading}\n\nThe data had too few labels for it, so it is that of `{shipped.id}`.\n"
            )
        else:
            scored = labelled(question, encoding.sources[source])
            validation = cross_validate(question, recipe, scored, encoding.seen)
            evidence = judge_evidence(card.untuned(validation.photographs, recipe))
            fitted = fit(question, recipe, scored).model_copy(update={"evidence": evidence})
            identify = questions.get(FINDING)
            sections.append(
                card.question_section(question, fitted, validation, source, encoding, recipe, identify)
            )
        log.info("Question %s: %s", question.name, fitted.evidence)
        questions[question.name] = fitted
    return questions, sections
