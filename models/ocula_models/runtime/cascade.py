"""The cascade: check each photograph, identify over the eye's, and grade only what was found."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import cv2

from ocula_models.imaging.decode import Decoded, decode
from ocula_models.imaging.field import Circle
from ocula_models.imaging.header import FileLimits, UnreadableError
from ocula_models.imaging.prepare import whole_frame
from ocula_models.imaging.views import count_views
from ocula_models.programs.program import FINDING, Program
from ocula_models.runtime.bundle import Bundle, load_bundle
from ocula_models.runtime.encode import Encoded, encode
from ocula_models.runtime.engines import Engine, EngineName, load_engine, usable_cores
from ocula_models.runtime.heatmap import heat_map
from ocula_models.runtime.manifest import FittedQuestion, Measures
from ocula_models.runtime.results import Assessment, Grade, ImageResult

POOR_QUALITY_FACTOR = 0.75
CERTAINTY_LIMIT = 0.995  # a few hundred photographs cannot show more


@dataclass(frozen=True)
class Source:
    name: str
    open: Callable[[], IO[bytes]]
    cropped: bool = False  # skips the locator and the check of kind
    decode_only: bool = False  # it has no eye yet, so nothing would read the network's answer
    drawn: bool = False  # the demo's pictures: skips the checks of kind and quality


@dataclass(frozen=True)
class Examined:
    """One photograph after its single pass."""

    result: ImageResult
    unreadable: bool = False
    encoded: Encoded | None = None  # only if it is used
    size: tuple[int, int] | None = None  # of the upright original
    square: tuple[float, float, float] | None = None  # left, top and side of its maps in the original
    preview: bytes | None = None


def not_analysed(name: str, problem: str | None, *, unreadable: bool = False) -> Examined:
    return Examined(ImageResult(name=name, used=False, problem=problem, roi=None), unreadable)


def bind(measures: Iterable[Measures]) -> Measures:
    """An eye's measures: the element-wise maximum over its photographs."""
    bound: Measures = {}
    for one in measures:
        bound |= {name: max(value, bound.get(name, value)) for name, value in one.items()}
    return bound


class Cascade:
    def __init__(self, program: Program, bundle: Bundle, engine: Engine, limits: FileLimits) -> None:
        self.program, self.bundle = program, bundle
        self._engine, self._limits = engine, limits
        self._pool = ThreadPoolExecutor(usable_cores(), "cascade")
        cv2.setNumThreads(1)  # the pool already fills the cores

    def examine(self, sources: Sequence[Source], *, previews: bool = False) -> list[Examined]:
        return list(self._pool.map(lambda source: self._examine(source, previews), sources))

    def assess(self, photographs: Sequence[Examined], *, grade_all: bool = False) -> Assessment:
        images = [photograph.result for photograph in photographs]
        used = {index: each.encoded for index, each in enumerate(photographs) if each.encoded}
        if not used:
            return Assessment(status="ungradable", images=images)
        questions = self.bundle.manifest.questions
        measures = bind(encoded.measures for encoded in used.values())
        answers = {name: _answer(question, measures) for name, question in questions.items()}
        finding = answers[FINDING]
        normal = finding.value == self.program.normal
        asked = [FINDING] if normal else list(questions)
        decided_by = max(
            used, key=lambda i: (questions[FINDING].head.score(used[i].measures), images[i].name)
        )
        # Disease rests on the photograph that shows it; "normal" rests on them all.
        poor = any(images[index].problem for index in (used if normal else [decided_by]))
        confidence = min(answers[name].probabilities[answers[name].value] for name in asked)
        return Assessment(
            status="assessed",
            finding=finding.value,
            probabilities=finding.probabilities,
            grades={name: answers[name] for name in (questions if grade_all else asked) if name != FINDING},
            measures={
                name: round(measures[name], 4) for name in self.program.reported_measures if name in measures
            },
            confidence=confidence * (POOR_QUALITY_FACTOR if poor else 1),
            evidence={name: questions[name].evidence for name in asked},
            views=count_views([encoded.signature for encoded in used.values()]),
            decided_by=decided_by,
            images=images,
        )

    def heat_maps(self, photographs: Sequence[Examined], assessment: Assessment) -> list[bytes | None]:
        question = self.bundle.manifest.questions[FINDING]
        diseased = assessment.finding != self.program.normal
        return [
            heat_map(question, each.encoded, decided=diseased and index == assessment.decided_by)
            if each.encoded
            else None
            for index, each in enumerate(photographs)
        ]

    def _examine(self, source: Source, with_preview: bool) -> Examined:
        try:
            with source.open() as file:
                decoded = decode(file, self._limits)
        except UnreadableError as error:
            return not_analysed(source.name, str(error), unreadable=True)
        if source.decode_only:
            examined = not_analysed(source.name, None)
        elif region := whole_frame(decoded.pixels) if source.cropped else self.program.locate(decoded.pixels):
            examined = self._check(source, decoded, region)
        else:
            examined = not_analysed(source.name, self.program.not_located)
        return replace(
            examined, size=decoded.original_size, preview=_preview(decoded) if with_preview else None
        )

    def _check(self, source: Source, decoded: Decoded, region: Circle) -> Examined:
        program, scale = self.program, decoded.scale
        encoded = encode(
            decoded.pixels, region, program=program, spec=self.bundle.encoder.spec, engine=self._engine
        )
        problem, used = (None, True) if source.drawn else (encoded.quality.problem, encoded.quality.readable)
        checked = used and not (source.drawn or source.cropped)
        if checked and self.bundle.manifest.kind_check.kind(encoded.embedding) != program.reads:
            problem, used = program.wrong_kind, False
        return Examined(
            ImageResult(
                name=source.name, used=used, problem=problem, roi=region.box(scale, decoded.original_size)
            ),
            encoded=encoded if used else None,
            square=(
                (region.x - region.radius) * scale,
                (region.y - region.radius) * scale,
                2 * region.radius * scale,
            ),
        )


def load_cascade(
    program: Program,
    *,
    folder: Path | None = None,
    engine: EngineName = "auto",
    limits: FileLimits | None = None,
) -> Cascade:
    bundle = load_bundle(program, folder)
    return Cascade(program, bundle, load_engine(bundle, engine), limits or FileLimits())


def _answer(question: FittedQuestion, measures: Measures) -> Grade:
    probability = question.probability(measures)
    value = question.labels[probability >= question.threshold]
    worse = round(min(max(probability, 1 - CERTAINTY_LIMIT), CERTAINTY_LIMIT), 4)
    return Grade(
        value=value, probabilities=dict(zip(question.labels, (round(1 - worse, 4), worse), strict=True))
    )


def _preview(decoded: Decoded) -> bytes:
    """Made from pixels alone, so it carries no metadata."""
    pixels = cv2.cvtColor(decoded.pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
