"""Export an encoder from its PyTorch definition: python -m ocula_models.runtime.export SPEC WEIGHTS OUT."""

import sys
from pathlib import Path

import torch

from ocula_models.networks.segmenter import load_segmenter
from ocula_models.runtime.manifest import EncoderSpec
from ocula_models.runtime.quiet_openvino import openvino


def export(spec: EncoderSpec, weights: Path, out: Path) -> None:
    network = load_segmenter(spec.backbone, weights)
    example = torch.zeros(1, spec.size, spec.size, 3)
    model = openvino.convert_model(network, example_input=example, input=list(example.shape))
    for output, name in zip(model.outputs, network.OUTPUTS, strict=True):
        output.get_tensor().set_names({name})
    out.parent.mkdir(parents=True, exist_ok=True)
    openvino.save_model(model, out, compress_to_fp16=False)


if __name__ == "__main__":
    export(EncoderSpec.model_validate_json(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))
