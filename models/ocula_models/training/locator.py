"""Fit a locator to drawn scenes: of the lens and the cornea, or of the optic disc."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocula_models.imaging.prepare import whole_frame
from ocula_models.networks.regions import Locator
from ocula_models.runtime.locator import locator_input
from ocula_models.training.descent import Progress, descend, map_loss, to_device
from ocula_models.training.examples import Example
from ocula_models.training.front_scenes import FrontScenes
from ocula_models.training.fundus_scenes import FundusScenes
from ocula_models.training.recipe import LocatorRecipe

SCENES: dict[str, type[FrontScenes | FundusScenes]] = {"front": FrontScenes, "disc": FundusScenes}


def fit_locator(examples: Sequence[Example], recipe: LocatorRecipe, seed: int, progress: Progress) -> Locator:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    scenes = SCENES[recipe.spec.finds](examples)
    network = Locator(recipe.spec.backbone, pretrained=True)

    def loss() -> Tensor:
        drawn = [scenes.draw(recipe.spec.size, rng) for _ in range(recipe.schedule.batch)]
        pictures, targets, known = to_device(
            [(locator_input(recipe.spec, each, whole_frame(each)), *rest) for each, *rest in drawn]
        )
        coarse = functional.avg_pool2d(targets.permute(0, 3, 1, 2), 4)
        first, second = network(pictures)
        return map_loss(first, coarse[:, 0], known[:, 0]) + map_loss(second, coarse[:, 1], known[:, 1])

    descend(network, recipe.schedule, loss, progress)
    return network
