"""List and open the files of a ZIP archive, within the limits of a screening."""

import math
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from ocula_models.imaging.folders import is_litter
from ocula_models.imaging.limits import DAMAGED, MIB, FileLimits, Rationed, UnreadableError

LONGEST_LISTING = 2 * MIB  # some ten thousand entries
# For names that do not say theirs: macOS and Linux, Chinese Windows, and what the format itself assumes.
NAME_ENCODINGS = ("utf-8", "gbk", "cp437")
ENCRYPTED = 1  # in an entry's flags
DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype"}  # office documents are ZIP archives too
FAULTS = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


class OverfullError(UnreadableError):
    """The archive lists far more than a screening may hold."""


@dataclass(frozen=True)
class Member:
    name: str  # under the archive's own, which may give the eye
    size: int  # as declared; no more is ever read
    open: Callable[[], IO[bytes]]


def is_archive(file: IO[bytes]) -> bool:
    file.seek(0)
    return file.read(4) in (b"PK\3\4", b"PK\5\6")


def members(file: IO[bytes], name: str, limits: FileLimits) -> list[Member]:
    """Without folders and litter. `file` must stay open for as long as members are opened."""
    archive = _listed(file)
    if DOCUMENT_PARTS & set(archive.namelist()):
        raise UnreadableError("The file is a document. Send the photographs as files of their own.")
    folder = str(PurePosixPath(name.replace("\\", "/") or "archive").with_suffix(""))
    found = [
        Member(f"{folder}/{path}", entry.file_size, partial(_extract, archive, entry, limits))
        for entry in archive.infolist()
        if not (path := entry.filename.replace("\\", "/")).endswith("/") and not is_litter(path)
    ]
    if not found:
        raise UnreadableError("The archive holds no files.")
    return sorted(found, key=lambda each: each.name)


def _listed(file: IO[bytes]) -> ZipFile:
    rationed = Rationed(
        file, OverfullError("The archive lists too many files."), reads=math.inf, size=LONGEST_LISTING
    )
    try:
        for encoding in NAME_ENCODINGS:
            with suppress(UnicodeDecodeError):
                archive = ZipFile(cast(IO[bytes], rationed), metadata_encoding=encoding)
                rationed.size = math.inf
                return archive
        raise BadZipFile
    except (*FAULTS, OSError) as error:
        raise UnreadableError("The archive is cut short or damaged.") from error


def _extract(archive: ZipFile, entry: ZipInfo, limits: FileLimits) -> IO[bytes]:
    limits.check_size(entry.file_size)
    if entry.flag_bits & ENCRYPTED:
        raise UnreadableError("The archive has a password. Unpack it, and send the files.")
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others inflate in one piece, to any size
        raise UnreadableError("The archive is packed in an unusual way. Unpack it, and send the files.")
    extracted = TemporaryFile()  # noqa: SIM115  (the caller closes it)
    try:
        if entry.header_offset < 0:
            raise BadZipFile
        with archive.open(entry) as member:
            shutil.copyfileobj(member, extracted)
    except FAULTS as error:
        extracted.close()
        raise UnreadableError(DAMAGED) from error
    return extracted
