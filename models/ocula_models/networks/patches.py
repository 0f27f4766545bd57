"""A frozen, pretrained backbone as a grid of features, and their means in rings."""

from pathlib import Path

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from ocula_models.runtime.specs import PatchSpec


class PatchEncoder(nn.Module):
    """Takes batch x height x width x 3. The layers' features are joined on the coarsest one's grid."""

    shares: Tensor

    def __init__(self, spec: PatchSpec, weights: Path) -> None:
        super().__init__()
        self.trunk = timm.create_model(
            spec.backbone,
            pretrained=True,
            pretrained_cfg_overlay={"file": str(weights)},
            features_only=True,
            out_indices=spec.layers,
            # A transformer's position embedding is resampled to this size as it is loaded.
            img_size=spec.size if spec.backbone.startswith("vit") else None,
        )
        strides = self.trunk.feature_info.reduction()  # type: ignore[operator, union-attr]
        self.factors = [max(strides) // stride for stride in strides]
        self.register_buffer("shares", torch.from_numpy(spec.ring_shares(spec.size // max(strides))))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        grids = []
        for features, factor in zip(self.trunk(pictures.permute(0, 3, 1, 2)), self.factors, strict=True):
            grid = features.permute(0, 2, 3, 1)
            grid = functional.layer_norm(grid, (int(grid.shape[-1]),))
            if factor > 1:
                grid = functional.avg_pool2d(grid.permute(0, 3, 1, 2), factor).permute(0, 2, 3, 1)
            grids.append(grid)
        patches = torch.cat(grids, dim=-1)
        return patches, (self.shares @ patches.flatten(1, 2)).flatten(1)
