"""Identify over an eye's photographs, and grade only what was found."""

from collections.abc import Mapping, Sequence

import numpy as np

from ocula_models.imaging.views import count_views
from ocula_models.programs.program import FINDING, Program
from ocula_models.runtime.heads import FittedQuestion, Signs, bind
from ocula_models.runtime.reader import Encoded
from ocula_models.runtime.results import Assessment, Grade, ImageResult

POOR_QUALITY_FACTOR = 0.75
CERTAINTY_LIMIT = 0.995  # a few hundred photographs cannot show more


def assess(
    program: Program,
    questions: Mapping[str, FittedQuestion],
    references: Mapping[str, Sequence[float]],
    photographs: Sequence[tuple[ImageResult, Encoded | None]],
    *,
    grade_all: bool = False,
) -> Assessment:
    images = [image for image, _ in photographs]
    used = {index: encoded for index, (_, encoded) in enumerate(photographs) if encoded}
    if not used:
        return Assessment(status="ungradable", images=images)
    eye = list(used.values())
    answers = {name: _answer(question, eye) for name, question in questions.items()}
    finding = answers[FINDING]
    normal = finding.value == program.normal
    asked = [FINDING] if normal else list(questions)
    decided_by = max(used, key=lambda i: (questions[FINDING].head.score([used[i]]), images[i].name))
    # Disease rests on the photograph that shows it; "normal" rests on them all.
    poor = any(images[index].problem for index in (used if normal else [decided_by]))
    confidence = min(answers[name].probabilities[answers[name].value] for name in asked)
    measures = bind(eye)
    measures |= {
        f"{name}_percentile": round(100 * float(np.mean(np.array(values) < measures[name])))
        for name, values in references.items()
        if name in measures
    }
    return Assessment(
        status="assessed",
        finding=finding.value,
        probabilities=finding.probabilities,
        grades={name: answers[name] for name in (questions if grade_all else asked) if name != FINDING},
        measures={name: round(measures[name], 4) for name in program.reported_measures if name in measures},
        confidence=confidence * (POOR_QUALITY_FACTOR if poor else 1),
        evidence={name: questions[name].evidence for name in asked},
        views=count_views([encoded.signature for encoded in eye]),
        decided_by=decided_by,
        images=images,
    )


def _answer(question: FittedQuestion, eye: Sequence[Signs]) -> Grade:
    probability = question.probability(eye)
    value = question.labels[probability >= question.threshold]
    worse = round(min(max(probability, 1 - CERTAINTY_LIMIT, question.least_probability), CERTAINTY_LIMIT), 4)
    return Grade(
        value=value, probabilities=dict(zip(question.labels, (round(1 - worse, 4), worse), strict=True))
    )
