"""Export a network from its PyTorch definition: python -m ocula_models.runtime.export SPEC WEIGHTS OUT."""

import sys
from pathlib import Path

import torch
from pydantic import TypeAdapter

from ocula_models.networks.loading import load_network
from ocula_models.runtime.quiet_openvino import openvino
from ocula_models.runtime.specs import Spec


def export(spec: Spec, weights: Path, out: Path) -> None:
    network = load_network(spec, weights)
    example = torch.zeros(1, spec.size, spec.size, 3)
    model = openvino.convert_model(network, example_input=example, input=list(example.shape))
    for output, name in zip(model.outputs, spec.outputs, strict=True):
        output.get_tensor().set_names({name})
    out.parent.mkdir(parents=True, exist_ok=True)
    openvino.save_model(model, out, compress_to_fp16=False)


if __name__ == "__main__":
    export(TypeAdapter(Spec).validate_json(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
