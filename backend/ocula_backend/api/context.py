"""What a route is handed: the site, and whoever the bearer token stands for."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from ocula_backend.accounts.access import Principal
from ocula_backend.accounts.credentials import authenticate
from ocula_backend.accounts.tables import Purpose
from ocula_backend.core.site import Site


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site)]


def _caller(
    site: ThisSite,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> Principal:
    with site.db.read() as session:
        return authenticate(session, Purpose.API, bearer.credentials if bearer else "")


Caller = Annotated[Principal, Depends(_caller)]
