"""One small trunk that marks the ridge, the disc and the vessels, and describes the whole picture."""

from pathlib import Path

import timm
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional


def _convolve(inputs: int, outputs: int, kernel: int = 1, *, groups: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def _separable(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(_convolve(inputs, inputs, 5, groups=inputs), _convolve(inputs, outputs))


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


class Segmenter(nn.Module):
    """Takes batch x height x width x 3 and gives the `OUTPUTS`.

    The maps are logits: ridge and disc at a quarter of the input's size, vessels at its full size.
    """

    OUTPUTS = ("ridge", "disc", "vessels", "embedding")

    def __init__(self, backbone: str, *, pretrained: bool = False) -> None:
        super().__init__()
        trunk = timm.create_model(
            backbone, pretrained=pretrained, features_only=True, out_indices=(0, 1, 2, 3)
        )
        stages = trunk.feature_info.get_dicts()  # type: ignore[operator, union-attr]
        # timm would still compute the stages past stride 16, which nothing reads.
        trunk.blocks = trunk.blocks[: stages[-1]["stage"]]  # type: ignore[index]
        by2, by4, by8, by16 = (stage["num_chs"] for stage in stages)
        self.trunk = trunk
        self.from16 = nn.Sequential(_convolve(by16, 64), _separable(64, 48))
        self.from8 = _convolve(by8, 48)
        self.mix8 = _separable(48, 24)
        self.regions = nn.Conv2d(24, 2, 3, padding=1)
        self.from4 = _convolve(by4, 24)
        self.from2 = nn.Conv2d(by2, 24, 2, stride=2)
        self.vessels = nn.Sequential(_convolve(24, 24, 3), nn.Conv2d(24, 16, 1), nn.PixelShuffle(4))
        for last in (self.regions, self.vessels[1]):
            nn.init.constant_(last.get_parameter("bias"), -3.0)  # nearly every pixel is background

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        by2, by4, by8, by16 = self.trunk(pictures.permute(0, 3, 1, 2))
        context = self.mix8(_doubled(self.from16(by16)) + self.from8(by8))
        regions = _doubled(self.regions(context))
        vessels = self.vessels(_doubled(context) + self.from4(by4) + self.from2(by2))
        embedding = torch.cat([stage.mean(dim=(2, 3)) for stage in (by4, by8, by16)], dim=1)
        return regions[:, 0], regions[:, 1], vessels[:, 0], embedding


def load_segmenter(backbone: str, weights: Path) -> Segmenter:
    network = Segmenter(backbone)
    network.load_state_dict(load_file(weights))
    return network.eval()


def save_segmenter(network: Segmenter, weights: Path) -> None:
    weights.write_bytes(save({name: tensor.contiguous() for name, tensor in network.state_dict().items()}))
