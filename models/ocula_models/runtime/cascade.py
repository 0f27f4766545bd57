"""The cascade: decode, locate and check each photograph, then judge the eye."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

import cv2
import numpy as np

from ocula_models.imaging.decode import Decoded, decode
from ocula_models.imaging.field import Circle
from ocula_models.imaging.limits import FileLimits, UnreadableError
from ocula_models.imaging.prepare import middle_of, whole_frame
from ocula_models.programs.program import FINDING, Program
from ocula_models.runtime.assessment import assess
from ocula_models.runtime.bundle import Bundle, load_bundle
from ocula_models.runtime.engines import EngineName, load_engine, usable_cores
from ocula_models.runtime.heads import LinearHead
from ocula_models.runtime.heatmap import heat_map
from ocula_models.runtime.reader import Encoded, Reader
from ocula_models.runtime.results import Assessment, ImageResult

NO_COLOUR = "The model knows only colour photographs. Send the one in colour."
SHOWN_ONLY = "An iris view: it is shown, and not analysed."


@dataclass(frozen=True)
class Source:
    name: str
    open: Callable[[], IO[bytes]]
    frame: int | None = None  # of a file that holds several pictures
    cropped: bool = False  # skips the locator and the check of kind
    decode_only: bool = False  # it has no eye yet, so nothing would read the network's answer
    drawn: bool = False  # the demo's pictures: skips the checks of kind and quality
    region: Circle | None = None  # a person's, in the upright original, in place of the locator's


@dataclass(frozen=True)
class Examined:
    """One photograph after its single pass. Circles are in pixels of the upright original."""

    result: ImageResult
    unreadable: bool = False
    encoded: Encoded | None = None  # only if it is used
    size: tuple[int, int] | None = None
    region: Circle | None = None
    square: tuple[float, float, float] | None = None  # left, top and side of its maps
    preview: bytes | None = None


def not_analysed(name: str, problem: str | None, *, unreadable: bool = False) -> Examined:
    return Examined(ImageResult(name=name, used=False, problem=problem, roi=None), unreadable)


class Cascade:
    def __init__(self, bundle: Bundle, reader: Reader, limits: FileLimits) -> None:
        self.program, self.bundle = reader.program, bundle
        self.reader, self._limits = reader, limits
        self._identify = bundle.manifest.questions[FINDING]
        self._pool = ThreadPoolExecutor(usable_cores(), "cascade")
        cv2.setNumThreads(1)  # the pool already fills the cores

    def examine(self, sources: Sequence[Source], *, previews: bool = False) -> list[Examined]:
        return list(self._pool.map(lambda source: self._examine(source, previews), sources))

    def assess(self, photographs: Sequence[Examined], *, grade_all: bool = False) -> Assessment:
        manifest = self.bundle.manifest
        seen = [(each.result, each.encoded) for each in photographs]
        return assess(self.program, manifest.questions, manifest.references, seen, grade_all=grade_all)

    def heat_maps(self, photographs: Sequence[Examined], assessment: Assessment) -> list[bytes | None]:
        diseased = assessment.finding != self.program.normal
        return [
            heat_map(self._identify, each.encoded, decided=diseased and index == assessment.decided_by)
            if each.encoded
            else None
            for index, each in enumerate(photographs)
        ]

    def _examine(self, source: Source, with_preview: bool) -> Examined:
        check = partial(self._check, source)
        return open_source(source, self._limits, check, preview=with_preview)

    def _region(self, source: Source, decoded: Decoded) -> Circle | None:
        if source.region:
            return source.region.scaled(1 / decoded.scale)
        return whole_frame(decoded.pixels) if source.cropped else self.reader.locate(decoded.pixels)

    def _check(self, source: Source, decoded: Decoded) -> Examined:
        program, head = self.program, self._identify.head
        region = self._region(source, decoded)
        if region is None and program.shows not in self.bundle.manifest.kind_check.fences:
            return not_analysed(source.name, program.not_located)
        # An iris view need have no round field, so it is known by the check of kind alone.
        looked_at = region or middle_of(decoded.pixels)
        encoded = self.reader.encode(
            decoded.pixels, looked_at, head if isinstance(head, LinearHead) else None
        )
        trusted = source.drawn or source.cropped
        check = self.bundle.manifest.kind_check
        kind = program.reads if trusted else check.kind(self.reader.overview(decoded.pixels, encoded))
        if kind and kind == program.shows:
            return Examined(
                ImageResult(name=source.name, used=False, problem=SHOWN_ONLY, roi=None, shown_only=True)
            )
        if region is None:
            return not_analysed(source.name, program.not_located)
        problem, used = (None, True) if source.drawn else (encoded.quality.problem, encoded.quality.readable)
        if used and kind != program.reads:
            # A poor photograph of the right kind falls outside the fence too, so its fault comes first.
            causes = (problem, NO_COLOUR if _is_grey(decoded) else program.wrong_kind)
            problem, used = " ".join(filter(None, causes)), False
        roi, covers = region.box(decoded.scale, decoded.original_size), encoded.covers.scaled(decoded.scale)
        disc, looks_like = (encoded.disc, encoded.looks_like) if used else (None, None)
        return Examined(
            ImageResult(
                name=source.name, used=used, problem=problem, roi=roi, disc=disc, looks_like=looks_like
            ),
            encoded=encoded if used else None,
            region=region.scaled(decoded.scale),
            square=(covers.x - covers.radius, covers.y - covers.radius, 2 * covers.radius),
        )


def open_source(
    source: Source, limits: FileLimits, check: Callable[[Decoded], Examined], *, preview: bool
) -> Examined:
    """Decode a photograph and `check` it. A person can then see it, whatever the check said."""
    try:
        with source.open() as file:
            decoded = decode(file, limits, source.frame)
    except UnreadableError as error:
        return not_analysed(source.name, str(error), unreadable=True)
    examined = not_analysed(source.name, None) if source.decode_only else check(decoded)
    return replace(examined, size=decoded.original_size, preview=_preview(decoded) if preview else None)


def only_preview(source: Source, limits: FileLimits, problem: str | None = None) -> Examined:
    """With no model at all."""
    return open_source(source, limits, lambda _: not_analysed(source.name, problem), preview=True)


def load_cascade(
    program: Program,
    *,
    folder: Path | None = None,
    engine: EngineName = "auto",
    limits: FileLimits | None = None,
) -> Cascade:
    bundle = load_bundle(program, folder)
    reader = Reader(program, bundle.networks, partial(load_engine, name=engine))
    return Cascade(bundle, reader, limits or FileLimits())


def _is_grey(decoded: Decoded) -> bool:
    return bool(np.ptp(decoded.pixels[::16, ::16], axis=2).max() < 4)


def _preview(decoded: Decoded) -> bytes:
    """Made from pixels alone, so it carries no metadata."""
    pixels = cv2.cvtColor(decoded.pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
