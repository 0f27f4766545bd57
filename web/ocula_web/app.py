"""Build the application."""

from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles

from ocula_backend.api import health, routes
from ocula_backend.api import patients as patient_routes
from ocula_backend.api.problems import HANDLED, as_refusal, problem
from ocula_backend.core.errors import NotSignedInError
from ocula_backend.core.site import Site
from ocula_web.guards import BodyLimit, SafeHeaders
from ocula_web.pages import accounts, lists, patients, screenings, uploads
from ocula_web.rendering import render
from ocula_web.sessions import refuse_other_sites


def create_app(site: Site) -> FastAPI:
    # FastAPI's documentation pages load scripts from a CDN, so only the schema is served.
    app = FastAPI(
        title="Ocula",
        version=version("ocula"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = site
    app.include_router(routes.router)
    app.include_router(patient_routes.router)
    app.include_router(health.router)
    for pages in (accounts, lists, patients, uploads, screenings):
        app.include_router(pages.router, include_in_schema=False, dependencies=[Depends(refuse_other_sites)])
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.add_middleware(BodyLimit, screening_mib=site.settings.max_screening_mib)
    app.add_middleware(SafeHeaders, https=site.settings.https)
    for error in HANDLED:
        app.add_exception_handler(error, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    refusal = as_refusal(error)
    if request.url.path.startswith("/api/") or "text/html" not in request.headers.get("Accept", ""):
        return problem(refusal)
    if isinstance(refusal, NotSignedInError):
        back = (
            f"?{urlencode({'next': request.url.path})}"
            if request.method == "GET" and request.url.path != "/"
            else ""
        )
        return RedirectResponse(f"/sign-in{back}", 303)
    return render(request, "error.html", error=refusal)
