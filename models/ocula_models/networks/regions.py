"""A small trunk, cut at stride 16, with a decoder that marks two regions."""

import timm
from torch import Tensor, nn
from torch.nn import functional

MOSTLY_BACKGROUND = -3.0  # where the logits of a map start


def convolve(inputs: int, outputs: int, kernel: int = 1, *, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(convolve(inputs, inputs, 5, groups=inputs), convolve(inputs, outputs))


def doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class RegionNetwork(nn.Module):
    """Takes batch x height x width x 3. The regions are logits, at a quarter of the input's size."""

    def __init__(self, backbone: str, *, pretrained: bool = False) -> None:
        super().__init__()
        trunk = timm.create_model(
            backbone, pretrained=pretrained, features_only=True, out_indices=(0, 1, 2, 3)
        )
        stages = trunk.feature_info.get_dicts()  # type: ignore[operator, union-attr]
        # timm would still compute the stages past stride 16, which nothing reads.
        trunk.blocks = trunk.blocks[: stages[-1]["stage"]]  # type: ignore[index]
        self.widths = [stage["num_chs"] for stage in stages]
        self.trunk = trunk
        self.from16 = nn.Sequential(convolve(self.widths[3], 64), _separable(64, 48))
        self.from8 = convolve(self.widths[2], 48)
        self.mix8 = _separable(48, 24)
        self.regions = nn.Conv2d(24, 2, 3, padding=1)
        nn.init.constant_(self.regions.get_parameter("bias"), MOSTLY_BACKGROUND)

    def mark(self, pictures: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The regions, the decoder's features at stride 8, and the trunk's stages."""
        stages = self.trunk(pictures.permute(0, 3, 1, 2))
        context = self.mix8(doubled(self.from16(stages[3])) + self.from8(stages[2]))
        return doubled(self.regions(context)), context, stages


class Locator(RegionNetwork):
    """Marks two round things as whole discs, also where a lid covers them."""

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        regions, _, _ = self.mark(pictures)
        return regions[:, 0], regions[:, 1]
