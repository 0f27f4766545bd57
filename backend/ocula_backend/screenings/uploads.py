"""Turn uploaded files and archives into photographs, from their names and headers alone."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO

from ocula_backend.accounts.tables import Hospital
from ocula_backend.core.database import new_id
from ocula_backend.core.errors import InvalidError, TooLargeError
from ocula_backend.core.settings import Settings
from ocula_backend.core.site import Site
from ocula_backend.core.text import storable
from ocula_backend.patients.identity import Details
from ocula_backend.screenings.tables import Photograph
from ocula_models.imaging.archives import Member, OverfullError, is_archive, members
from ocula_models.imaging.described import NamedPatient, frame_name
from ocula_models.imaging.folders import is_litter
from ocula_models.imaging.header import read_header
from ocula_models.imaging.limits import MIB, UnreadableError
from ocula_models.imaging.sides import Eye, side_of


@dataclass(frozen=True)
class Upload:
    name: str
    file: IO[bytes]
    stated: Eye | None = None  # the field that it came in
    confirmed: bool = False  # a person saw it under that eye, which settles any conflict with its name


@dataclass
class Arrival:
    """What some uploads hold."""

    photographs: list[Photograph] = field(default_factory=list)
    files: dict[str, IO[bytes]] = field(default_factory=dict)  # by their key in the file store
    patients: list[NamedPatient] = field(default_factory=list)  # each one that a header names, once


def check_limits(settings: Settings, *, files: int, size: int = 0) -> None:
    if files > settings.max_files:
        raise TooLargeError(
            f"A screening takes at most {settings.max_files} files, each frame counted as one."
        )
    if size > settings.max_screening_mib * MIB:
        raise TooLargeError(f"A screening takes at most {settings.max_screening_mib} MiB, once unpacked.")


def check_readable(arrival: Arrival) -> None:
    if not arrival.photographs:
        raise InvalidError("No files were sent. Send photographs under right, left or images.")
    if not arrival.files:
        rejected = [{"name": each.name, "problem": each.problem} for each in arrival.photographs]
        causes = " ".join(f"{each['name']}: {each['problem']}" for each in rejected)
        raise InvalidError(f"None of the files can be read. {causes}", rejected=rejected)


@contextmanager
def inspect(
    site: Site, uploads: Sequence[Upload], *, hospital: Hospital, screening_id: str
) -> Iterator[Arrival]:
    """Files from archives last as long as the block."""
    with ExitStack() as extracted:
        inspector = _Inspector(site, hospital, screening_id)
        listed = [(upload, inspector.list_archive(upload)) for upload in uploads]
        # From the archives' own listings, before anything is unpacked.
        sizes = [each.size for _, inside in listed for each in inside or ()]
        sizes += [upload.file.seek(0, 2) for upload, inside in listed if inside is None]
        check_limits(site.settings, files=len(sizes), size=sum(sizes))
        for upload, inside in listed:
            if inside is None:
                inspector.add(upload)
            for member in inside or ():
                try:
                    inspector.add(Upload(member.name, extracted.enter_context(member.open()), upload.stated))
                except UnreadableError as error:
                    inspector.refuse(member.name, upload.stated, error)
            check_limits(site.settings, files=len(inspector.arrival.photographs))
        yield inspector.arrival


class _Inspector:
    def __init__(self, site: Site, hospital: Hospital, screening_id: str) -> None:
        self._site, self._hospital, self._screening_id = site, hospital, screening_id
        self.arrival = Arrival()

    def list_archive(self, upload: Upload) -> list[Member] | None:
        """None if it is no archive."""
        if not is_archive(upload.file):
            return None
        try:
            return members(upload.file, upload.name, self._site.settings.file_limits)
        except OverfullError as error:
            raise TooLargeError(
                f"{error} A screening takes at most {self._site.settings.max_files}."
            ) from error
        except UnreadableError as error:
            self.refuse(upload.name, upload.stated, error)
            return []

    def add(self, upload: Upload) -> None:
        try:
            header = read_header(upload.file, self._site.settings.file_limits)
        except UnreadableError as error:
            if not is_litter(upload.name):
                self.refuse(upload.name, upload.stated, error, confirmed=upload.confirmed)
            return
        upload.file.seek(0)
        sha256 = hashlib.file_digest(upload.file, "sha256").hexdigest()  # type: ignore[call-overload]
        captured_at = self._hospital.local(header.captured_at) if header.captured_at else None
        first = None
        for frame in header.frames:
            # Nobody saw the frames of a file that holds several, and a header's word is not overruled unseen.
            seen = upload.confirmed and len(header.frames) == 1 and frame.sides <= {upload.stated}
            eye = upload.stated if seen else side_of(upload.name, upload.stated, frame.sides)
            photograph = self._new(frame_name(upload.name, header, frame), eye)
            photograph.media_type, photograph.frame, photograph.captured_at = (
                header.media_type,
                frame.index,
                captured_at,
            )
            photograph.sha256, photograph.drawn = sha256, sha256 in self._site.drawn
            photograph.names = (
                Details.in_file(header.patient).model_dump(mode="json") if header.patient else None
            )
            if first:
                photograph.file_id = first.id
            else:
                first, photograph.size = photograph, upload.file.seek(0, 2)
                self.arrival.files[first.original_key] = upload.file
        if header.patient and header.patient not in self.arrival.patients:
            self.arrival.patients.append(header.patient)

    def refuse(
        self, name: str, stated: Eye | None, error: UnreadableError, *, confirmed: bool = False
    ) -> None:
        self._new(name, stated if confirmed else side_of(name, stated)).problem = str(error)

    def _new(self, name: str, eye: Eye | None) -> Photograph:
        photograph = Photograph(
            id=new_id(),
            hospital_id=self._hospital.id,
            screening_id=self._screening_id,
            position=len(self.arrival.photographs),
            name=storable(name)[-255:] or "unnamed",
            eye=eye,
            sha256="",
            size=0,
        )
        self.arrival.photographs.append(photograph)
        return photograph
