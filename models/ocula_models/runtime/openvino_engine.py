"""Run a network on OpenVINO, exporting it on first use."""

import hashlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from ocula_models.imaging.arrays import Floats
from ocula_models.runtime.bundle import BundleError, StoredNetwork, file_digest
from ocula_models.runtime.engines import usable_cores
from ocula_models.runtime.quiet_openvino import openvino
from ocula_models.runtime.specs import PatchSpec

DEFINITIONS = sorted((Path(__file__).parent.parent / "networks").glob("*.py"))
_first_call = threading.Lock()


class OpenVinoEngine:
    def __init__(self, network: StoredNetwork) -> None:
        spec = network.spec
        settings = {
            # Left alone, OpenVINO drops to bf16 or fp16 on some processors.
            "INFERENCE_PRECISION_HINT": "f32",
            # One photograph on each core, so that decoding and measuring overlap with the network.
            # A backbone is slow and its eyes have few photographs, so each of those gets every core.
            "NUM_STREAMS": 1 if isinstance(spec, PatchSpec) else usable_cores(),
            "INFERENCE_NUM_THREADS": usable_cores(),
            "ENABLE_CPU_PINNING": False,
        }
        self._model = openvino.Core().compile_model(cached_export(network), "CPU", settings)
        self._names = [output.any_name for output in self._model.outputs]
        self._local = threading.local()
        # Two threads that make a process's first call at once can deadlock in OpenVINO's bindings.
        with _first_call:
            self(np.zeros((spec.size, spec.size, 3), np.float32))

    def __call__(self, picture: Floats) -> dict[str, Floats]:
        if not hasattr(self._local, "request"):
            self._local.request = self._model.create_infer_request()
        outputs = self._local.request.infer(picture[None], share_inputs=True)
        return {name: output[0] for name, output in zip(self._names, outputs.values(), strict=True)}


def cached_export(network: StoredNetwork) -> Path:
    parts = [network.digest, network.spec.model_dump_json(), openvino.get_version()]
    parts += map(file_digest, DEFINITIONS)
    cache = Path(os.environ.get("OCULA_CACHE_DIR") or user_cache_path("ocula"))
    folder = cache / "openvino" / hashlib.sha256(" ".join(parts).encode()).hexdigest()[:24]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                _export(network, folder)
    return folder / "encoder.xml"


def _export(network: StoredNetwork, folder: Path) -> None:
    """In a process of its own, so that the caller never holds PyTorch in memory."""
    partial, weights = folder.with_suffix(".partial"), network.weights()
    arguments = [network.spec.model_dump_json(), str(weights), str(partial / "encoder.xml")]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "ocula_models.runtime.export", *arguments],
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise BundleError(f"{weights} could not be exported to OpenVINO:\n{done.stderr[-2000:]}")
    partial.rename(folder)
