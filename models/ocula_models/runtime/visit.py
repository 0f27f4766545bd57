"""Screen files on disk, with no server: what `ocula screen` does."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from ocula_models.imaging.folders import files_under
from ocula_models.imaging.header import UnreadableError
from ocula_models.imaging.sides import EYES, Eye, side_of
from ocula_models.runtime.cascade import Cascade, Examined, Source
from ocula_models.runtime.referral import UNDER_BOTH_EYES, refer
from ocula_models.runtime.results import CaseResult, Rejected, Unassigned

BATCH = 32  # files held in memory at once when each is its own case


class VisitResult(BaseModel):
    program: str
    model: str
    cases: list[CaseResult] = []
    unassigned: list[Unassigned] = []
    rejected: list[Rejected] = []


@dataclass(frozen=True)
class NamedFile:
    path: Path
    eye: Eye | None


def collect(paths: Sequence[Path], eye: Eye | None = None) -> list[NamedFile]:
    """A side is read from the names within a folder that was given, or from a file's name and its own folder.

    Folders further up, such as a home folder, say nothing about an eye.
    """
    files = []
    for given in paths:
        absolute = Path(os.path.abspath(given))  # noqa: PTH100  (`resolve` would follow a link to another name)
        root = absolute.parent if given.is_dir() else absolute.parent.parent
        for path in files_under(absolute) if given.is_dir() else [absolute]:
            files.append(NamedFile(path, side_of(path.relative_to(root).as_posix(), eye)))
    return files


def screen_visit(
    cascade: Cascade, files: Sequence[NamedFile], *, cropped: bool, grade_all: bool
) -> VisitResult:
    sources = [_source(file, cropped=cropped, decode_only=file.eye is None) for file in files]
    examined = list(zip(files, cascade.examine(sources), strict=True))
    result = VisitResult(program=cascade.program.name, model=cascade.bundle.id)
    result.rejected = _rejected([seen for _, seen in examined])
    result.unassigned = [
        Unassigned(name=seen.result.name) for file, seen in examined if not (file.eye or seen.unreadable)
    ]
    unread = sum(not (file.eye and seen.result.used) for file, seen in examined)
    right, left = (
        {seen.encoded.signature.tobytes() for file, seen in examined if seen.encoded and file.eye == eye}
        for eye in EYES
    )
    doubts = [UNDER_BOTH_EYES] * bool(right & left)
    for eye in EYES:
        if photographs := [seen for file, seen in examined if file.eye == eye]:
            assessment = cascade.assess(photographs, grade_all=grade_all)
            result.cases.append(
                refer(cascade.program, assessment, eye=eye, unread_photographs=unread, doubts=doubts)
            )
    return result


def screen_each(
    cascade: Cascade, files: Sequence[NamedFile], *, cropped: bool, grade_all: bool
) -> VisitResult:
    result = VisitResult(program=cascade.program.name, model=cascade.bundle.id)
    for start in range(0, len(files), BATCH):
        batch = files[start : start + BATCH]
        examined = cascade.examine([_source(file, cropped=cropped) for file in batch])
        result.rejected += _rejected(examined)
        for file, seen in zip(batch, examined, strict=True):
            assessment = cascade.assess([seen], grade_all=grade_all)
            result.cases.append(refer(cascade.program, assessment, eye=file.eye, unread_photographs=0))
    return result


def _source(file: NamedFile, *, cropped: bool, decode_only: bool = False) -> Source:
    return Source(_name(file.path), partial(_open, file.path), cropped=cropped, decode_only=decode_only)


def _name(path: Path) -> str:
    return os.fsencode(path.name).decode(errors="replace")


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise UnreadableError(f"The file cannot be opened: {error.strerror}.") from error


def _rejected(examined: Sequence[Examined]) -> list[Rejected]:
    return [
        Rejected(name=seen.result.name, problem=str(seen.result.problem))
        for seen in examined
        if seen.unreadable
    ]
