"""The worklist and the experts' queue."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ocula_backend.accounts.access import Permission, Principal
from ocula_backend.api.context import ThisSite
from ocula_backend.core.heartbeats import any_worker_alive
from ocula_backend.core.site import Site
from ocula_backend.reports.report import versions
from ocula_backend.screenings import lists
from ocula_web.rendering import render
from ocula_web.sessions import Person

router = APIRouter()
Page = Annotated[int, Query(ge=1, le=1_000_000)]


@router.get("/")
def worklist(request: Request, site: ThisSite, person: Person, page: Page = 1) -> Response:
    return _queue(request, site, person, "worklist", page)


@router.get("/experts")
def experts(request: Request, site: ThisSite, person: Person, page: Page = 1) -> Response:
    person.require(Permission.REVIEW)
    return _queue(request, site, person, "experts", page)


def _queue(request: Request, site: Site, person: Principal, queue: str, page: int) -> Response:
    with site.db.read() as session:
        screenings, total = lists.waiting(session, principal=person, queue=queue, page=page)
        return render(
            request,
            "queue.html",
            queue=queue,
            screenings=screenings,
            reports=versions(session, screenings),
            total=total,
            page=page,
            more=total > page * lists.PAGE,
            worker_alive=any_worker_alive(session),
        )
