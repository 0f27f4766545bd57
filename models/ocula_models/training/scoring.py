"""Run training photographs through an encoder, by the very steps that serve a visit."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ocula_models.imaging.arrays import Floats
from ocula_models.programs.program import Program
from ocula_models.runtime.encode import encode
from ocula_models.runtime.engines import Engine, usable_cores
from ocula_models.runtime.manifest import EncoderSpec, Measures
from ocula_models.training.examples import Example
from ocula_models.training.pictures import locate, read_mask


@dataclass(frozen=True)
class Scored:
    example: Example
    measures: Measures
    embedding: Floats
    readable: bool
    peak_on_mask: dict[str, bool]  # for each map whose mask was given


def score(examples: Sequence[Example], program: Program, spec: EncoderSpec, engine: Engine) -> list[Scored]:
    def one(example: Example) -> Scored:
        pixels, region = locate(example, program)
        encoded = encode(pixels, region, program=program, spec=spec, engine=engine)
        peaks = {
            name: bool(read_mask(example.masks[name], pixels, region, len(heat)).flat[np.argmax(heat)] > 127)
            for name, heat in encoded.maps.items()
            if name in example.masks
        }
        return Scored(example, encoded.measures, encoded.embedding, encoded.quality.readable, peaks)

    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(one, examples))
