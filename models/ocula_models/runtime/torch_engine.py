"""Run an encoder as PyTorch defines it. Every other engine is compared with this one."""

from pathlib import Path

import torch

from ocula_models.imaging.arrays import Floats
from ocula_models.networks.segmenter import load_segmenter
from ocula_models.runtime.manifest import EncoderSpec


def has_cuda() -> bool:
    return torch.cuda.is_available()


class TorchEngine:
    def __init__(self, spec: EncoderSpec, weights: Path, device: str) -> None:
        torch.backends.cudnn.allow_tf32 = False  # a lower precision, which no test has compared with fp32
        self._network = load_segmenter(spec.backbone, weights).to(device)
        self._device = device

    def __call__(self, picture: Floats) -> dict[str, Floats]:
        with torch.inference_mode():
            outputs = self._network(torch.from_numpy(picture)[None].to(self._device))
        return {
            name: output[0].cpu().numpy() for name, output in zip(self._network.OUTPUTS, outputs, strict=True)
        }
