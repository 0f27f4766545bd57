"""Run a network as PyTorch defines it. Every other engine is compared with this one."""

import torch

from ocula_models.imaging.arrays import Floats
from ocula_models.networks.loading import load_network
from ocula_models.runtime.bundle import StoredNetwork


def has_cuda() -> bool:
    return torch.cuda.is_available()


class TorchEngine:
    def __init__(self, network: StoredNetwork, device: str) -> None:
        torch.backends.cudnn.allow_tf32 = False  # a lower precision, which no test has compared with fp32
        self._network = load_network(network.spec, network.weights()).to(device)
        self._names, self._device = network.spec.outputs, device

    def __call__(self, picture: Floats) -> dict[str, Floats]:
        with torch.inference_mode():
            outputs = self._network(torch.from_numpy(picture)[None].to(self._device))
        return {name: output[0].cpu().numpy() for name, output in zip(self._names, outputs, strict=True)}
