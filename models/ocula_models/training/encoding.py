"""The encoder's stage of a run: every photograph measured by a network that did not learn from it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ocula_models.programs.program import Program
from ocula_models.runtime.bundle import load_bundle
from ocula_models.runtime.engines import load_engine
from ocula_models.runtime.manifest import Encoder, KindCheck
from ocula_models.training.dataset import Dataset
from ocula_models.training.examples import MASKS, Example
from ocula_models.training.kinds import fit_kind_check
from ocula_models.training.recipe import EncoderRecipe, Recipe, TrainingError
from ocula_models.training.scoring import Scored, score

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Encoding:
    encoder: Encoder
    weights: Path
    kind_check: KindCheck
    sources: list[list[Scored]]
    # Digests of photographs in `sources` that their encoder did learn from.
    seen: frozenset[str] = frozenset()
    # The checks of kind and quality, out of fold.
    passed: list[tuple[Example, bool]] = field(default_factory=list)
    # By the one value that an encoder was trained on, the other photographs.
    transfers: dict[str, list[Scored]] = field(default_factory=dict)


def keep_encoder(program: Program, dataset: Dataset) -> Encoding:
    bundle = load_bundle(program)
    engine = load_engine(bundle)
    log.info("Measuring %d photographs with the encoder of %s", sum(map(len, dataset.sources)), bundle.id)
    sources = [score(examples, program, bundle.encoder.spec, engine) for examples in dataset.sources]
    check = bundle.manifest.kind_check
    return Encoding(bundle.encoder, bundle.weights, check, sources, seen=frozenset(bundle.encoder.trained_on))


def train_encoder(
    program: Program, recipe: Recipe, settings: EncoderRecipe, dataset: Dataset, work: Path
) -> Encoding:
    # Imported here because a run that keeps the encoder has no need of PyTorch.
    from ocula_models.runtime.torch_engine import TorchEngine, has_cuda
    from ocula_models.training.fits import fit_encoders

    first = dataset.sources[0]
    if missing := [f"{name}_mask" for name in MASKS if not any(name in each.masks for each in first)]:
        raise TrainingError(
            f"This recipe trains on masks, and {first[0].source} has no {' and no '.join(missing)}."
        )
    column = recipe.transfer_by or ""
    values = sorted({each.columns[column] for each in first if column and each.columns.get(column)})
    values = values if len(values) > 1 else []
    runs = {
        f"without fold {fold}": [each for each in first if each.fold != fold] for fold in range(recipe.folds)
    }
    runs["on everything"] = first
    runs |= {f"on {value}": [each for each in first if each.columns[column] == value] for value in values}
    weights = fit_encoders(runs, program, settings, recipe.seed, work)

    def measure(run: str, examples: Sequence[Example]) -> list[Scored]:
        log.info("Measuring %d photographs with the encoder trained %s", len(examples), run)
        engine = TorchEngine(settings.spec, weights[run], "cuda" if has_cuda() else "cpu")
        return score(examples, program, settings.spec, engine)

    everything = [each for examples in (*dataset.sources, dataset.other_kinds) for each in examples]
    out_of_fold, passed = [], []
    for fold in range(recipe.folds):
        scored = measure(f"without fold {fold}", everything)
        check = fit_kind_check(program.reads, [each for each in scored if each.example.fold != fold])
        out_of_fold += [each for each in scored[: len(first)] if each.example.fold == fold]
        passed += [
            (each.example, each.readable and check.kind(each.embedding) == program.reads)
            for each in scored
            if each.example.fold == fold
        ]
    final = measure("on everything", everything)
    by_path = {each.example.path: each for each in final}
    transfers = {}
    for value in values:
        groups = {each.group for each in runs[f"on {value}"]}
        transfers[value] = measure(f"on {value}", [each for each in first if each.group not in groups])
    return Encoding(
        encoder=Encoder(spec=settings.spec, trained_on=tuple(sorted(each.digest for each in first))),
        weights=weights["on everything"],
        kind_check=fit_kind_check(program.reads, final),
        sources=[
            out_of_fold,
            *([by_path[each.path] for each in examples] for examples in dataset.sources[1:]),
        ],
        passed=passed,
        transfers=transfers,
    )
