"""The gradient descent that the segmenter and the locator share."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ocula_models.imaging.arrays import Floats
from ocula_models.networks.regions import RegionNetwork
from ocula_models.training.recipe import Schedule

Progress = Callable[[int, float], None]  # the step and its loss


def _device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def to_device(samples: Sequence[Sequence[Floats]]) -> list[Tensor]:
    """Each part of the samples, as one batch."""
    return [torch.from_numpy(np.stack(part)).to(_device()) for part in zip(*samples, strict=True)]


def descend(
    network: RegionNetwork, schedule: Schedule, next_loss: Callable[[], Tensor], progress: Progress
) -> None:
    network.to(_device(), memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    trunk = list(network.trunk.parameters())
    decoder = [weight for name, weight in network.named_parameters() if not name.startswith("trunk.")]
    optimiser = torch.optim.AdamW([{"params": trunk}, {"params": decoder}], weight_decay=0.02, fused=True)
    rates = [schedule.learning_rate * schedule.trunk_rate_factor, schedule.learning_rate]
    annealing = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, total_steps=schedule.steps, pct_start=0.1
    )
    for step in range(schedule.steps):
        loss = next_loss()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        annealing.step()
        progress(step + 1, loss.item())
    network.cpu().eval()


def map_loss(logits: Tensor, target: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy plus Dice over the pictures whose map is known."""
    logits, target = logits[known > 0], target[known > 0]
    if not len(target):
        return logits.sum()
    predicted = logits.sigmoid()
    dice = (2 * (predicted * target).sum() + 20) / (predicted.sum() + target.sum() + 20)
    return 2 * functional.binary_cross_entropy_with_logits(logits, target) + 1 - dice
