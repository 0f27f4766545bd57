"""Judge whether an infant's fundus photograph can be read, in words that say what to retake."""

from ocula_models.imaging.exposure import measure_exposure
from ocula_models.imaging.prepare import Square
from ocula_models.programs.program import Quality
from ocula_models.runtime.manifest import Measures


def check_quality(square: Square, measures: Measures) -> Quality:
    exposure = measure_exposure(square)
    # Each value with the level under which the photograph is poor, and under which it is useless.
    checks = (
        (exposure.brightness, 50, 25, "Too dark. Retake it with more light."),
        (exposure.coverage, 0.6, 0.4, "Much of the field is dark or cut off. Centre the camera and retake it."),
        (1 - exposure.washed_out, 0.8, 0.5, "Washed out. Retake it with less light."),
        (exposure.sharpness, 0.45, 0.38, "Blurred. Focus and retake it."),
        (measures["vessel_share"], 0.005, 0.0005, "Few vessels are visible. Focus and retake it."),
    )
    useless = [Quality(advice, readable=False) for value, _, limit, advice in checks if value < limit]
    poor = [Quality(advice) for value, limit, _, advice in checks if value < limit]
    return next(iter(useless + poor), Quality())
