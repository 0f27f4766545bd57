"""One located photograph through the encoder. Training and serving both call this."""

from dataclasses import dataclass

from ocula_models.imaging.arrays import Floats, Pixels
from ocula_models.imaging.field import Circle
from ocula_models.imaging.prepare import cut_square, local_contrast
from ocula_models.imaging.views import signature
from ocula_models.programs.program import Program, Quality
from ocula_models.runtime.engines import Engine
from ocula_models.runtime.manifest import EncoderSpec, Measures


@dataclass(frozen=True)
class Encoded:
    measures: Measures
    maps: dict[str, Floats]
    embedding: Floats
    signature: Floats
    quality: Quality


def encode(pixels: Pixels, region: Circle, *, program: Program, spec: EncoderSpec, engine: Engine) -> Encoded:
    square = cut_square(pixels, region, spec.size)
    contrast = local_contrast(square.pixels, square.inside, spec.background_sigma)
    outputs = engine(contrast)
    measured = program.measure(outputs, square)
    quality = program.check_quality(square, measured.measures)
    return Encoded(measured.measures, measured.maps, outputs["embedding"], signature(contrast), quality)
