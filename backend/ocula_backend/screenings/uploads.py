"""Turn uploaded files into photographs, from their names and headers alone."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from ocula_backend.core.database import new_id
from ocula_backend.core.errors import InvalidError
from ocula_backend.core.site import Site
from ocula_backend.core.text import storable
from ocula_backend.screenings.tables import Photograph
from ocula_models.imaging.header import UnreadableError, read_media_type
from ocula_models.imaging.sides import Eye, side_of


@dataclass(frozen=True)
class Upload:
    name: str
    file: IO[bytes]
    stated: Eye | None = None  # the field that it came in
    confirmed: bool = False  # a person saw it under that eye, which settles any conflict with its name


def inspect(
    site: Site, uploads: Sequence[Upload], *, hospital_id: str, screening_id: str
) -> list[Photograph]:
    if not uploads:
        raise InvalidError("No files were sent. Send photographs under right, left or images.")
    photographs = [_photograph(site, upload) for upload in uploads]
    if all(photograph.problem for photograph in photographs):
        causes = " ".join(f"{photograph.name}: {photograph.problem}" for photograph in photographs)
        rejected = [{"name": photograph.name, "problem": photograph.problem} for photograph in photographs]
        raise InvalidError(f"None of the files can be read. {causes}", rejected=rejected)
    for position, photograph in enumerate(photographs):
        photograph.position, photograph.hospital_id, photograph.screening_id = (
            position,
            hospital_id,
            screening_id,
        )
    return photographs


def _photograph(site: Site, upload: Upload) -> Photograph:
    name = storable(upload.name)[-255:] or "unnamed"
    photograph = Photograph(
        id=new_id(), name=name, eye=upload.stated if upload.confirmed else side_of(name, upload.stated)
    )
    try:
        photograph.media_type = read_media_type(upload.file, site.settings.file_limits)
    except UnreadableError as error:
        photograph.problem = str(error)
    upload.file.seek(0)
    photograph.sha256 = hashlib.file_digest(upload.file, "sha256").hexdigest()  # type: ignore[call-overload]
    photograph.size = upload.file.seek(0, 2)
    photograph.drawn = photograph.sha256 in site.drawn
    return photograph
