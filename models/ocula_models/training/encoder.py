"""Fit the segmenter to masks. The one label that it uses is "normal", as an empty ridge mask."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocula_models.networks.segmenter import Segmenter
from ocula_models.programs.program import Program
from ocula_models.training.crops import MaskedSquare, load_masked, random_crop, supervised
from ocula_models.training.examples import Example
from ocula_models.training.recipe import EncoderRecipe

HARDEST_PIXELS = 24
RIDGE_MARGIN = 7  # map pixels around a drawn ridge in which a response is no error


def fit_segmenter(
    examples: Sequence[Example],
    program: Program,
    recipe: EncoderRecipe,
    seed: int,
    progress: Callable[[int, float], None],
) -> Segmenter:
    schedule = recipe.schedule
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    squares = [load_masked(example, program, recipe.spec.size) for example in examples if supervised(example)]
    chances = _sampling_chances(squares)
    network = Segmenter(recipe.spec.backbone, pretrained=True)
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    trunk = list(network.trunk.parameters())
    decoder = [weight for name, weight in network.named_parameters() if not name.startswith("trunk.")]
    optimiser = torch.optim.AdamW([{"params": trunk}, {"params": decoder}], weight_decay=0.02, fused=True)
    rates = [schedule.learning_rate * schedule.trunk_rate_factor, schedule.learning_rate]
    annealing = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, total_steps=schedule.steps, pct_start=0.1
    )
    for step in range(schedule.steps):
        chosen = rng.choice(len(squares), schedule.batch, p=chances)
        crops = [random_crop(squares[index], recipe.spec, schedule.crop, rng) for index in chosen]
        pictures, targets, known = (
            torch.from_numpy(np.stack(part)).to(device) for part in zip(*crops, strict=True)
        )
        loss = _loss(network(pictures), targets, known[:, 0, 0], schedule.hard_negative_weight)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        annealing.step()
        progress(step + 1, loss.item())
    return network.cpu().eval()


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
        2 * _map_loss(ridge, coarse[:, 0], known[:, 0])
        + 0.5 * _map_loss(disc, coarse[:, 1], known[:, 1])
        + _map_loss(vessels, targets[..., 2], known[:, 2])
        + hard_negative_weight * false_alarm
    )


def _map_loss(logits: Tensor, target: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy plus Dice over the crops whose mask is known."""
    logits, target = logits[known > 0], target[known > 0]
    if not len(target):
        return logits.sum()
    predicted = logits.sigmoid()
    dice = (2 * (predicted * target).sum() + 20) / (predicted.sum() + target.sum() + 20)
    return 2 * functional.binary_cross_entropy_with_logits(logits, target) + 1 - dice
