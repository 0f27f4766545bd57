"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from ocula_backend.core.errors import InvalidError, RefusalError, UnavailableError, invalid_fields

HANDLED = (RefusalError, RequestValidationError, HTTPException, OperationalError, Exception)


def as_refusal(error: Exception) -> RefusalError:
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, RequestValidationError):
        if error.errors()[0]["type"] == "json_invalid":
            return InvalidError("The body is not valid JSON.")
        return invalid_fields(error.errors())
    if isinstance(error, OperationalError):
        return UnavailableError("The database cannot be reached or written. Try again shortly.")
    if isinstance(error, HTTPException):
        refusal = RefusalError(f"{error.detail}.")
        refusal.status = error.status_code
    else:
        refusal = RefusalError("Ocula hit a fault. The server's log has its place.")
        refusal.status = 500
    return refusal


def problem(refusal: RefusalError) -> JSONResponse:
    status = HTTPStatus(refusal.status)
    document = {
        "type": "about:blank",
        "title": status.phrase,
        "status": status,
        "detail": str(refusal),
        **refusal.details,
    }
    headers = {"WWW-Authenticate": "Bearer"} if status is HTTPStatus.UNAUTHORIZED else None
    return JSONResponse(document, status, headers, media_type="application/problem+json")
