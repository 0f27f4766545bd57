"""One small trunk that marks the ridge, the disc and the vessels, and describes the whole picture."""

import torch
from torch import Tensor, nn

from ocula_models.networks.regions import MOSTLY_BACKGROUND, RegionNetwork, convolve, doubled


class Segmenter(RegionNetwork):
    """The maps are logits: ridge and disc at a quarter of the input's size, vessels at its full size."""

    def __init__(self, backbone: str, *, pretrained: bool = False) -> None:
        super().__init__(backbone, pretrained=pretrained)
        self.from4 = convolve(self.widths[1], 24)
        self.from2 = nn.Conv2d(self.widths[0], 24, 2, stride=2)
        self.vessels = nn.Sequential(convolve(24, 24, 3), nn.Conv2d(24, 16, 1), nn.PixelShuffle(4))
        nn.init.constant_(self.vessels[1].get_parameter("bias"), MOSTLY_BACKGROUND)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        regions, context, (by2, by4, by8, by16) = self.mark(pictures)
        vessels = self.vessels(doubled(context) + self.from4(by4) + self.from2(by2))
        embedding = torch.cat([stage.mean(dim=(2, 3)) for stage in (by4, by8, by16)], dim=1)
        return regions[:, 0], regions[:, 1], vessels[:, 0], embedding
