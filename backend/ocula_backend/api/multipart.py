"""Read an upload's form, for the browser and for scripts alike."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from ocula_backend.accounts.access import Permission, Principal
from ocula_backend.core.errors import InvalidError, TooLargeError, parse
from ocula_backend.core.site import Site
from ocula_backend.screenings.uploads import Upload, check_limits
from ocula_backend.workflows.receive import Visit
from ocula_models.imaging.sides import Eye
from ocula_models.programs import get_program

FILE_FIELDS: dict[str, Eye | None] = {"right": "right", "left": "left", "images": None}
YES_OR_NO = TypeAdapter(bool)

# Starlette keeps each file in memory up to this size. Its own 1 MiB would be 200 MiB for one screening.
MultiPartParser.spool_max_size = 64 * 1024


@asynccontextmanager
async def read_form(
    request: Request, site: Site, principal: Principal
) -> AsyncIterator[tuple[dict[str, str], list[Upload]]]:
    """Its fields and its files, which last as long as the block."""
    principal.require(Permission.UPLOAD)  # before a byte of the body is read
    # A browser also sends each file input that was left empty.
    most = site.settings.max_files + len(FILE_FIELDS)
    try:
        form = await request.form(max_files=most, max_fields=50, max_part_size=10_000)
    except HTTPException as error:
        if error.status_code == TooLargeError.status:
            raise
        if "Too many files" in error.detail:
            check_limits(site.settings, files=most)
        raise InvalidError(f"The form cannot be read: {error.detail}") from error
    try:
        yield _fields(form), _uploads(form)
    finally:
        await form.close()


def parse_visit(fields: Mapping[str, str], idempotency_key: str) -> Visit:
    visit = parse(Visit, {**fields, "intake": [], "idempotency_key": idempotency_key})
    questions = [question.name for question in get_program(visit.program).intake]
    known = (Visit.model_fields.keys() - {"intake", "idempotency_key"}) | set(questions)
    if unknown := sorted(fields.keys() - known):  # a misspelt "treated" must not pass for a no
        raise InvalidError(
            f"{unknown[0]}: There is no such field. The fields are {', '.join(sorted(known))}."
        )
    visit.intake = tuple(name for name in questions if _yes(fields, name))
    return visit


def _uploads(form: FormData) -> list[Upload]:
    uploads = []
    for field, value in form.multi_items():
        if isinstance(value, UploadFile) and (value.filename or value.size):
            if field not in FILE_FIELDS:
                raise InvalidError(f"{field}: Send files under right, left or images.")
            uploads.append(Upload(value.filename or "", value.file, FILE_FIELDS[field]))
        elif field in FILE_FIELDS and isinstance(value, str) and value:
            raise InvalidError(f"{field}: This is text, not a file. With curl, put @ before the path.")
    return uploads


def _fields(form: FormData) -> dict[str, str]:
    fields = {
        name: value for name, value in form.items() if isinstance(value, str) and name not in FILE_FIELDS
    }
    if repeated := [name for name in fields if len(set(form.getlist(name))) > 1]:
        raise InvalidError(f"{repeated[0]}: The field was sent twice, with different values.")
    return fields


def _yes(fields: Mapping[str, str], name: str) -> bool:
    try:
        return YES_OR_NO.validate_python(fields.get(name, "").strip() or "no")
    except ValidationError as error:
        raise InvalidError(f"{name}: Answer yes or no.") from error
