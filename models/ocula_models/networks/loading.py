"""Between a network and its file."""

from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from ocula_models.networks.patches import PatchEncoder
from ocula_models.networks.regions import Locator
from ocula_models.networks.segmenter import Segmenter
from ocula_models.runtime.specs import LocatorSpec, PatchSpec, Spec


def load_network(spec: Spec, weights: Path) -> nn.Module:
    """It gives the spec's `outputs`, in their order."""
    if isinstance(spec, PatchSpec):
        return PatchEncoder(spec, weights).eval()
    network = (Locator if isinstance(spec, LocatorSpec) else Segmenter)(spec.backbone)
    network.load_state_dict(load_file(weights))
    return network.eval()


def save_network(network: nn.Module, weights: Path) -> None:
    weights.write_bytes(save({name: tensor.contiguous() for name, tensor in network.state_dict().items()}))
