"""Settle the networks of a run: keep shipped ones, fetch a backbone, or train a locator."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ocula_models.programs import get_program
from ocula_models.programs.program import Program
from ocula_models.runtime.backbones import fetch_backbone
from ocula_models.runtime.bundle import StoredNetwork, file_digest, load_bundle
from ocula_models.runtime.manifest import ENCODER, LOCATOR
from ocula_models.runtime.specs import PatchSpec, Spec
from ocula_models.training.dataset import Dataset
from ocula_models.training.examples import REGION, Example
from ocula_models.training.recipe import LocatorRecipe, Recipe, TrainingError


@dataclass(frozen=True)
class Chosen:
    network: StoredNetwork
    trained_on: frozenset[str] = frozenset()  # digests of photographs

    @classmethod
    def trained(cls, spec: Spec, weights: Path, examples: Sequence[Example]) -> "Chosen":
        return cls(
            StoredNetwork(spec, file_digest(weights), weights), frozenset(each.digest for each in examples)
        )


def choose_networks(program: Program, recipe: Recipe, dataset: Dataset, work: Path) -> dict[str, Chosen]:
    """By role. A segmenter that is to be trained is left out, since each fold needs its own."""
    chosen = {} if recipe.encoder else _shipped(program.name)
    if isinstance(recipe.encoder, str):
        chosen[ENCODER] = _shipped(recipe.encoder)[ENCODER]
    elif isinstance(recipe.encoder, PatchSpec):
        digest = file_digest(fetch_backbone(recipe.encoder.backbone))
        chosen[ENCODER] = Chosen(StoredNetwork(recipe.encoder, digest, None))
    if isinstance(recipe.locator, str):
        if LOCATOR not in (shipped := _shipped(recipe.locator)):
            raise TrainingError(f"The bundle for {recipe.locator} has no locator to take.")
        chosen[LOCATOR] = shipped[LOCATOR]
    elif recipe.locator:
        chosen[LOCATOR] = _train_locator(recipe.locator, recipe.seed, dataset, work)
    return chosen


def _shipped(program: str) -> dict[str, Chosen]:
    bundle = load_bundle(get_program(program))
    return {
        role: Chosen(network, frozenset(bundle.manifest.encoders[role].trained_on))
        for role, network in bundle.networks.items()
    }


def _train_locator(recipe: LocatorRecipe, seed: int, dataset: Dataset, work: Path) -> Chosen:
    # Imported here because a run that trains no network has no need of PyTorch.
    from ocula_models.training.fits import fit_networks
    from ocula_models.training.locator import SCENES

    # By name in any source, since a lens crop may have been cut from a photograph that tests the locator.
    tested = {each.group for examples in dataset.sources for each in examples if REGION in each.boxes}
    scenes = SCENES[recipe.spec.finds]
    examples = [each for each in dataset.everything if scenes.teaches(each) and each.group not in tested]
    if all(each.cropped or each.no_disc for each in examples):
        raise TrainingError(f"This recipe trains a locator, and no table has {scenes.NEEDS}.")
    weights = fit_networks({LOCATOR: examples}, recipe, seed, work)[LOCATOR]
    return Chosen.trained(recipe.spec, weights, examples)
