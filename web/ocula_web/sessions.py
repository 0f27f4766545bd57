"""Who a browser is, and proof that a form came from our own page."""

import hashlib
import hmac
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse

from ocula_backend.accounts.access import Principal
from ocula_backend.accounts.credentials import authenticate
from ocula_backend.accounts.tables import Purpose
from ocula_backend.api.context import ThisSite
from ocula_backend.core.errors import ForbiddenError
from ocula_backend.core.site import Site

COOKIE = "ocula_session"
CSRF_FIELD = "csrf"


def csrf_token(request: Request) -> str:
    """Derived from the session's secret, which another site cannot read."""
    return hmac.new(request.cookies.get(COOKIE, "").encode(), b"csrf", hashlib.sha256).hexdigest()


async def refuse_other_sites(request: Request, site: ThisSite) -> None:
    """Also covers the forms that come before a session, which have no token."""
    ours = {request.headers.get("Host"), urlsplit(site.settings.public_url or "").netloc or None} - {None}
    if (
        request.method == "POST"
        and (origin := request.headers.get("Origin"))
        and urlsplit(origin).netloc not in ours
    ):
        raise ForbiddenError(
            "This form was sent from another site. If Ocula is behind a proxy, set OCULA_PUBLIC_URL."
        )


def _signed_in(request: Request, site: ThisSite) -> Principal:
    with site.db.read() as session:
        request.state.principal = principal = authenticate(
            session, Purpose.SESSION, request.cookies.get(COOKIE, "")
        )
    return principal


async def _checked(request: Request, principal: Annotated[Principal, Depends(_signed_in)]) -> Principal:
    if request.method == "POST":
        sent = request.headers.get("X-CSRF-Token")
        if sent is None and request.headers.get("Content-Type", "").startswith(
            "application/x-www-form-urlencoded"
        ):
            sent = str((await request.form()).get(CSRF_FIELD))
        if not hmac.compare_digest((sent or "").encode(), csrf_token(request).encode()):
            raise ForbiddenError("This page is from an earlier sign-in. Reload it and try again.")
    return principal


async def _fields(request: Request) -> dict[str, str]:
    return {
        name: value for name, value in (await request.form(max_files=0)).items() if isinstance(value, str)
    }


Person = Annotated[Principal, Depends(_checked)]
Fields = Annotated[dict[str, str], Depends(_fields)]


def start_session(site: Site, secret: str, destination: str = "/") -> Response:
    local = destination.startswith("/") and destination.replace("/", "").isalnum() and "//" not in destination
    response = RedirectResponse(destination if local else "/", 303)
    response.set_cookie(COOKIE, secret, httponly=True, samesite="lax", secure=site.settings.https)
    return response
