"""The networks' stage of a run: every photograph measured by an encoder that did not learn from it."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ocula_models.programs.program import Program
from ocula_models.runtime.bundle import StoredNetwork, load_bundle
from ocula_models.runtime.engines import Engine, load_engine
from ocula_models.runtime.manifest import ENCODER, KindCheck
from ocula_models.runtime.reader import Reader
from ocula_models.training.dataset import Dataset
from ocula_models.training.examples import MASKS, Example
from ocula_models.training.kinds import fit_kind_check
from ocula_models.training.networks import Chosen, choose_networks
from ocula_models.training.recipe import Recipe, SegmenterRecipe, TrainingError
from ocula_models.training.scoring import Scored, remembering, score

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Encoding:
    networks: dict[str, Chosen]
    kind_check: KindCheck
    sources: list[list[Scored]]
    # The kind that the check gave each photograph; out of fold where the check was fitted here.
    kinds: list[tuple[Scored, str | None]]
    # Digests of photographs in `sources` that their encoder did learn from.
    seen: frozenset[str] = frozenset()
    # By the one value that an encoder was trained on, the other photographs.
    transfers: dict[str, list[Scored]] = field(default_factory=dict)


def reader_of(
    program: Program, networks: Mapping[str, Chosen], load: Callable[[StoredNetwork], Engine] = load_engine
) -> Reader:
    return Reader(program, {role: each.network for role, each in networks.items()}, load)


def encode_dataset(program: Program, recipe: Recipe, dataset: Dataset, work: Path) -> Encoding:
    networks = choose_networks(program, recipe, dataset, work)
    if isinstance(recipe.encoder, SegmenterRecipe):
        return _with_new_segmenter(program, recipe, recipe.encoder, networks, dataset, work)
    reader = reader_of(program, networks, partial(remembering, work))
    sources = []
    for examples in (*dataset.sources, dataset.other_kinds):
        if examples:
            log.info("Measuring %d photographs, from %s on", len(examples), examples[0].source)
        sources.append(score(examples, reader, recipe))
    everything = [each for scored in sources for each in scored]
    if recipe.encoder:
        check = fit_kind_check(program, recipe, everything)
        kinds = [
            each for fold in range(recipe.folds) for each in _out_of_fold(program, recipe, everything, fold)
        ]
    else:
        check = load_bundle(program).manifest.kind_check
        kinds = _kinds(check, everything)
    return Encoding(networks, check, sources[:-1], kinds, seen=networks[ENCODER].trained_on)


def _kinds(check: KindCheck, scored: Sequence[Scored]) -> list[tuple[Scored, str | None]]:
    return [(each, check.kind(each.overview)) for each in scored]


def _out_of_fold(
    program: Program, recipe: Recipe, scored: Sequence[Scored], fold: int
) -> list[tuple[Scored, str | None]]:
    check = fit_kind_check(program, recipe, [each for each in scored if each.example.fold != fold])
    return _kinds(check, [each for each in scored if each.example.fold == fold])


def _with_new_segmenter(
    program: Program,
    recipe: Recipe,
    settings: SegmenterRecipe,
    others: Mapping[str, Chosen],
    dataset: Dataset,
    work: Path,
) -> Encoding:
    # Imported here because a run that trains no network has no need of PyTorch.
    from ocula_models.runtime.torch_engine import TorchEngine, has_cuda
    from ocula_models.training.fits import fit_networks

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
    networks = {
        run: {ENCODER: Chosen.trained(settings.spec, weights, runs[run]), **others}
        for run, weights in fit_networks(runs, settings, recipe.seed, work).items()
    }

    def measure(run: str, examples: Sequence[Example]) -> list[Scored]:
        log.info("Measuring %d photographs with the encoder trained %s", len(examples), run)
        engine = partial(TorchEngine, device="cuda" if has_cuda() else "cpu")
        return score(examples, reader_of(program, networks[run], engine), recipe)

    out_of_fold, kinds = [], []
    for fold in range(recipe.folds):
        scored = measure(f"without fold {fold}", dataset.everything)
        out_of_fold += [each for each in scored[: len(first)] if each.example.fold == fold]
        kinds += _out_of_fold(program, recipe, scored, fold)
    final = measure("on everything", dataset.everything)
    by_path = {each.example.path: each for each in final}
    transfers = {}
    for value in values:
        groups = {each.group for each in runs[f"on {value}"]}
        transfers[value] = measure(f"on {value}", [each for each in first if each.group not in groups])
    return Encoding(
        networks=networks["on everything"],
        kind_check=fit_kind_check(program, recipe, final),
        sources=[
            out_of_fold,
            *([by_path[each.path] for each in examples] for examples in dataset.sources[1:]),
        ],
        kinds=kinds,
        transfers=transfers,
    )
