"""Choose what runs a network: OpenVINO on the processor, or PyTorch on a CUDA device."""

import os
import shutil
import threading
from functools import cache
from typing import Literal, Protocol

from ocula_models.imaging.arrays import Floats
from ocula_models.runtime.bundle import BundleError, StoredNetwork

EngineName = Literal["auto", "openvino", "torch", "cuda"]
_loading: dict[StoredNetwork, threading.Lock] = {}


class Engine(Protocol):
    def __call__(self, picture: Floats) -> dict[str, Floats]:
        """One prepared photograph to the network's named outputs. Threads may call it at once."""


def usable_cores() -> int:
    """More than eight would hold more decoded photographs than a visit gains from."""
    return min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def load_engine(network: StoredNetwork, name: EngineName = "auto") -> Engine:
    """Programs that have a network in common share its engine."""
    with _loading.setdefault(network, threading.Lock()):
        return _load(network, name)


@cache
def _load(network: StoredNetwork, name: EngineName) -> Engine:
    # Importing torch takes seconds and much memory, so it is asked only where there is a driver.
    if name in ("torch", "cuda") or (name == "auto" and shutil.which("nvidia-smi")):
        from ocula_models.runtime.torch_engine import TorchEngine, has_cuda

        if name == "cuda" and not has_cuda():
            raise BundleError("The cuda engine was asked for, but PyTorch finds no CUDA device.")
        if name == "torch" or has_cuda():
            return TorchEngine(network, "cpu" if name == "torch" else "cuda")
    from ocula_models.runtime.openvino_engine import OpenVinoEngine

    return OpenVinoEngine(network)
