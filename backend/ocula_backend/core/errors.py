"""Refusals. Each carries a message for the person who asked, and its HTTP status."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)


class RefusalError(Exception):
    status = 400

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details


class NotSignedInError(RefusalError):
    status = 401


class ForbiddenError(RefusalError):
    status = 403


class NotFoundError(RefusalError):
    status = 404


class ConflictError(RefusalError):
    status = 409


class GoneError(RefusalError):
    status = 410


class TooLargeError(RefusalError):
    status = 413


class InvalidError(RefusalError):
    status = 422


class UnavailableError(RefusalError):
    status = 503


def parse(model: type[Model], values: Mapping[str, Any], *, prefix: str = "") -> Model:
    """Validate a form or a document. An empty value is one that was not given."""
    try:
        return model.model_validate({name: value for name, value in values.items() if value != ""})
    except ValidationError as error:
        raise invalid_fields(error.errors(), prefix=prefix) from error


def invalid_fields(errors: Iterable[Mapping[str, Any]], *, prefix: str = "") -> InvalidError:
    fields = {
        ".".join(str(part) for part in (prefix, *error["loc"]) if part not in ("", "body", "query")): (
            "A value is needed." if error["type"] == "missing" else error["msg"].removeprefix("Value error, ")
        )
        for error in errors
    }
    return InvalidError(
        " ".join(f"{name}: {cause.rstrip('.')}.".removeprefix(": ") for name, cause in fields.items()),
        fields=fields,
    )
