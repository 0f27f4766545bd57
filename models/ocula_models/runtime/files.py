"""The photographs in files, folders and archives on disk."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ocula_models.imaging.archives import is_archive, members
from ocula_models.imaging.described import NamedPatient, frame_name
from ocula_models.imaging.folders import files_under
from ocula_models.imaging.header import read_header
from ocula_models.imaging.limits import FileLimits, UnreadableError
from ocula_models.imaging.sides import Eye, side_of

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class NamedFile:
    """A photograph; for a file that cannot be read, `open` or the decoder says why."""

    name: str
    open: Opener
    eye: Eye | None
    frame: int | None = None
    patient: NamedPatient | None = None


def collect(
    paths: Sequence[Path], eye: Eye | None, limits: FileLimits, archives: ExitStack
) -> Iterator[NamedFile]:
    """A side is read from the names within a folder that was given, or from a file's name and its own folder.

    Folders further up, such as a home folder, say nothing about an eye. Archives stay open in `archives`.
    """
    for given in paths:
        absolute = Path(os.path.abspath(given))  # noqa: PTH100  (`resolve` would follow a link to another name)
        root = absolute.parent if given.is_dir() else absolute.parent.parent
        for path in files_under(absolute) if given.is_dir() else [absolute]:
            name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")
            for inner, opener in _unpacked(name, partial(_open, path), limits, archives):
                yield from _frames(inner, opener, eye, limits)


def _unpacked(name: str, opener: Opener, limits: FileLimits, archives: ExitStack) -> list[tuple[str, Opener]]:
    try:
        with opener() as file:
            if not is_archive(file):
                return [(name, opener)]
        return [(each.name, each.open) for each in members(archives.enter_context(opener()), name, limits)]
    except UnreadableError as error:
        return [(name, partial(_refuse, error))]


def _frames(path: str, opener: Opener, stated: Eye | None, limits: FileLimits) -> list[NamedFile]:
    name = PurePosixPath(path).name
    try:
        with opener() as file:
            header = read_header(file, limits)
    except UnreadableError as error:
        return [NamedFile(name, partial(_refuse, error), side_of(path, stated))]
    return [
        NamedFile(
            frame_name(name, header, frame),
            opener,
            side_of(path, stated, frame.sides),
            frame.index,
            header.patient,
        )
        for frame in header.frames
    ]


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise UnreadableError(f"The file cannot be opened: {error.strerror}.") from error


def _refuse(error: UnreadableError) -> IO[bytes]:
    raise error
