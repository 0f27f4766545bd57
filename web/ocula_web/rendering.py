"""Templates, and the few helpers that they share."""

from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from ocula_backend.accounts.access import Permission
from ocula_backend.core import clock
from ocula_backend.core.errors import RefusalError
from ocula_backend.screenings.cases import model_results
from ocula_backend.workflows.correct import SET_ASIDE, radius_limits
from ocula_backend.workflows.state import Urgency
from ocula_models.programs import PROGRAMS
from ocula_models.programs.forms import AGE
from ocula_models.runtime.results import EYE_NAMES, NOTICE, percent
from ocula_web.forms import form_fields, spoken
from ocula_web.sessions import csrf_token


def _day(value: date) -> str:
    """With the month as a word, which no country misreads."""
    return f"{value.day} {value:%b %Y}"


def _moment(value: datetime, zone: ZoneInfo) -> str:
    local = value.astimezone(zone)
    return f"{_day(local)}, {local:%H:%M %Z}"


def _waited(since: datetime) -> str:
    minutes = int((clock.now() - since).total_seconds() // 60)
    return (
        f"{minutes} min"
        if minutes < 60
        else f"{minutes // 60} h"
        if minutes < 48 * 60
        else f"{minutes // 1440} days"
    )


templates = Environment(
    loader=PackageLoader("ocula_web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {"day": _day, "moment": _moment, "waited": _waited, "percent": percent, "spoken": spoken}
templates.globals |= {
    "Permission": Permission,
    "Urgency": Urgency,
    "PROGRAMS": PROGRAMS,
    "EYE_NAMES": EYE_NAMES,
    "NOTICE": NOTICE,
    "SET_ASIDE": SET_ASIDE,
    "model_results": model_results,
    "form_fields": form_fields,
    "radius_limits": radius_limits,
    "AGE": AGE,
}


def render(
    request: Request,
    template: str,
    *,
    error: RefusalError | None = None,
    typed: dict[str, str] | None = None,
    **context: Any,
) -> HTMLResponse:
    """With an `error`, `typed` holds what the form had, so that nothing must be typed again."""
    page = templates.get_template(template).render(
        principal=getattr(request.state, "principal", None),
        path=request.url.path,
        csrf=csrf_token(request),
        demo=bool(request.app.state.site.drawn),
        error=error,
        faults=error.details.get("fields", {}) if error else {},
        typed=typed or {},
        **context,
    )
    return HTMLResponse(page, error.status if error else 200)
