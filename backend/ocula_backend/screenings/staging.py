"""Files that a browser sends one by one, before the screening that they are for."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from pydantic import BaseModel, Field

from ocula_backend.accounts.access import Principal
from ocula_backend.core import jobs
from ocula_backend.core.database import new_id
from ocula_backend.core.errors import GoneError
from ocula_backend.core.site import Site
from ocula_backend.screenings.uploads import Upload, check_limits
from ocula_models.imaging.sides import Eye

DISCARD = "discard-staged"
KEPT_FOR = timedelta(hours=24)


class StagedFile(BaseModel):
    id: str = Field(pattern=r"^[0-9a-z]{1,64}$")
    name: str
    eye: Eye | None  # where the person left it


def stage(site: Site, principal: Principal, upload: Upload) -> str:
    """Its id. The job comes first, so that no file outlives its day."""
    key = _key(principal, staged_id := new_id())
    with site.db.write() as session:
        jobs.enqueue(session, kind=DISCARD, subject=key, key=f"{DISCARD}:{staged_id}", delay=KEPT_FOR)
    site.storage.put({key: upload.file})
    return staged_id


@contextmanager
def staged(site: Site, principal: Principal, files: Sequence[StagedFile]) -> Iterator[list[Upload]]:
    """They are discarded once the block has succeeded. Only the person who sent a file can name it."""
    check_limits(site.settings, files=len(files))
    keys = [_key(principal, each.id) for each in files]
    with ExitStack() as opened:
        try:
            contents = [opened.enter_context(site.storage.open(key)) for key in keys]
        except FileNotFoundError as error:
            raise GoneError("The files are no longer on the server. Send them again.") from error
        yield [
            Upload(each.name, file, each.eye, confirmed=True)
            for each, file in zip(files, contents, strict=True)
        ]
    site.storage.discard(keys)


def discarding(site: Site) -> jobs.Handler:
    def discard(job: jobs.Job) -> jobs.Commit:
        site.storage.discard([job.subject])
        return lambda session: None

    return jobs.Handler(run=discard, give_up=discard)


def _key(principal: Principal, staged_id: str) -> str:
    return f"staged/{principal.user_id}/{staged_id}"
