"""Fit the segmenter to masks. The one label that it uses is "normal", as an empty ridge mask."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocula_models.networks.segmenter import Segmenter
from ocula_models.training.crops import MaskedSquare, load_masked, random_crop, supervised
from ocula_models.training.descent import Progress, descend, map_loss, to_device
from ocula_models.training.examples import Example
from ocula_models.training.recipe import SegmenterRecipe

HARDEST_PIXELS = 24
RIDGE_MARGIN = 7  # map pixels around a drawn ridge in which a response is no error


def fit_segmenter(
    examples: Sequence[Example], recipe: SegmenterRecipe, seed: int, progress: Progress
) -> Segmenter:
    schedule = recipe.schedule
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    squares = [load_masked(example, recipe.spec.size) for example in examples if supervised(example)]
    chances = _sampling_chances(squares)
    network = Segmenter(recipe.spec.backbone, pretrained=True)

    def loss() -> Tensor:
        chosen = rng.choice(len(squares), schedule.batch, p=chances)
        crops = [random_crop(squares[index], recipe.spec, schedule.crop, rng) for index in chosen]
        pictures, targets, known = to_device(crops)
        return _loss(network(pictures), targets, known[:, 0, 0], schedule.hard_negative_weight)

    descend(network, schedule, loss, progress)
    return network


def _sampling_chances(squares: Sequence[MaskedSquare]) -> np.ndarray:
    """Ridges come up most often, since they decide the finding."""
    weights = np.array([2.0 if s.masks[..., 0].any() else 1.2 if s.known[0] else 0.7 for s in squares])
    return np.asarray(weights / weights.sum())


def _loss(outputs: tuple[Tensor, ...], targets: Tensor, known: Tensor, hard_negative_weight: float) -> Tensor:
    ridge, disc, vessels, _ = outputs
    coarse = functional.avg_pool2d(targets[..., :2].permute(0, 3, 1, 2), 4)
    # The finding rests on the strongest few pixels, so the worst false ones are punished on their own.
    near_ridge = functional.max_pool2d(coarse[:, :1], 2 * RIDGE_MARGIN + 1, 1, RIDGE_MARGIN)[:, 0] > 0
    hardest = ridge.masked_fill(near_ridge, -20).flatten(1).topk(HARDEST_PIXELS).values
    false_alarm = (functional.softplus(hardest).mean(dim=1) * known[:, 0]).sum() / known[:, 0].sum().clamp(
        min=1
    )
    return (
        2 * map_loss(ridge, coarse[:, 0], known[:, 0])
        + 0.5 * map_loss(disc, coarse[:, 1], known[:, 1])
        + map_loss(vessels, targets[..., 2], known[:, 2])
        + hard_negative_weight * false_alarm
    )
