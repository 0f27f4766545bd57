"""Read an upload's form, for the browser and for scripts alike."""

from collections.abc import Mapping

from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from ocula_backend.accounts.access import Permission, Principal
from ocula_backend.core.errors import InvalidError, TooLargeError, parse
from ocula_backend.core.site import Site
from ocula_backend.screenings.uploads import Upload
from ocula_backend.workflows.receive import Visit, receive
from ocula_models.imaging.sides import Eye
from ocula_models.programs import get_program

FILE_FIELDS: dict[str, Eye | None] = {"right": "right", "left": "left", "images": None}
YES_OR_NO = TypeAdapter(bool)


async def receive_form(request: Request, site: Site, principal: Principal, *, confirmed: bool = False) -> str:
    principal.require(Permission.UPLOAD)  # before a byte of the body is read
    most = site.settings.max_files
    too_many = TooLargeError(f"A screening takes at most {most} files.")
    try:
        # A browser also sends each file input that was left empty.
        form = await request.form(max_files=most + len(FILE_FIELDS), max_fields=50, max_part_size=10_000)
    except HTTPException as error:
        if error.status_code == TooLargeError.status:
            raise
        if "Too many files" in error.detail:
            raise too_many from error
        raise InvalidError(f"The form cannot be read: {error.detail}") from error
    try:
        uploads = _uploads(form, confirmed)
        if len(uploads) > most:
            raise too_many
        visit = _visit(form, request.headers.get("Idempotency-Key", ""))
        return await run_in_threadpool(receive, site, principal=principal, visit=visit, uploads=uploads)
    finally:
        await form.close()


def _uploads(form: FormData, confirmed: bool) -> list[Upload]:
    uploads = []
    for field, value in form.multi_items():
        if isinstance(value, UploadFile) and (value.filename or value.size):
            if field not in FILE_FIELDS:
                raise InvalidError(f"{field}: Send files under right, left or images.")
            uploads.append(Upload(value.filename or "", value.file, FILE_FIELDS[field], confirmed))
        elif field in FILE_FIELDS and isinstance(value, str) and value:
            raise InvalidError(f"{field}: This is text, not a file. With curl, put @ before the path.")
    return uploads


def _visit(form: FormData, idempotency_key: str) -> Visit:
    fields = {
        name: value for name, value in form.items() if isinstance(value, str) and name not in FILE_FIELDS
    }
    if repeated := [name for name in fields if len(set(form.getlist(name))) > 1]:
        raise InvalidError(f"{repeated[0]}: The field was sent twice, with different values.")
    visit = parse(Visit, {**fields, "intake": [], "idempotency_key": idempotency_key})
    questions = [question.name for question in get_program(visit.program).intake]
    known = (Visit.model_fields.keys() - {"intake", "idempotency_key"}) | set(questions)
    if unknown := sorted(fields.keys() - known):  # a misspelt "treated" must not pass for a no
        raise InvalidError(
            f"{unknown[0]}: There is no such field. The fields are {', '.join(sorted(known))}."
        )
    visit.intake = tuple(name for name in questions if _yes(fields, name))
    return visit


def _yes(fields: Mapping[str, str], name: str) -> bool:
    try:
        return YES_OR_NO.validate_python(fields.get(name, "").strip() or "no")
    except ValidationError as error:
        raise InvalidError(f"{name}: Answer yes or no.") from error
