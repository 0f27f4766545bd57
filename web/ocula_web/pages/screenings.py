"""A screening's report: read it, correct it, sign it."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Principal, fetch
from ocula_backend.api.context import ThisSite
from ocula_backend.api.images import View, image_response
from ocula_backend.api.waiting import wait_for_analysis
from ocula_backend.core.errors import ConflictError, InvalidError, parse
from ocula_backend.core.heartbeats import any_worker_alive
from ocula_backend.core.site import Site
from ocula_backend.reports.next_step import parse_findings, propose
from ocula_backend.reports.report import versions
from ocula_backend.screenings.tables import Screening
from ocula_backend.screenings.warnings import warnings_of
from ocula_backend.workflows.correct import (
    CaptureTime,
    Placement,
    Release,
    Side,
    assign_eye,
    correct_capture_time,
    place_region,
    settle_patient,
)
from ocula_backend.workflows.sign import Signature, sign
from ocula_backend.workflows.state import is_current, late_disagreements
from ocula_web.forms import by_eye, signature_values
from ocula_web.rendering import render
from ocula_web.sessions import Fields, Person

router = APIRouter()
POLL_SECONDS = 10


class Move(BaseModel):
    photograph: str  # ids, parted by spaces
    side: Side


@router.get("/screenings/{screening_id}")
def screening_page(request: Request, screening_id: str, site: ThisSite, person: Person) -> Response:
    return _page(request, site, person, screening_id)


@router.get("/screenings/{screening_id}/pending")
async def pending(screening_id: str, site: ThisSite, person: Person) -> bool:
    return await wait_for_analysis(site, person, screening_id, POLL_SECONDS)


@router.post("/screenings/{screening_id}/eyes")
def move(request: Request, screening_id: str, site: ThisSite, person: Person, fields: Fields) -> Response:
    def action(session: Session) -> None:
        wanted = parse(Move, fields)
        ticked = [name.removeprefix("ticked.") for name in fields if name.startswith("ticked.")]
        assign_eye(
            session,
            principal=person,
            screening_id=screening_id,
            photograph_ids=ticked or wanted.photograph.split(),
            side=wanted.side,
        )

    return _act(request, site, person, screening_id, fields, action)


@router.post("/screenings/{screening_id}/region")
def move_region(
    request: Request, screening_id: str, site: ThisSite, person: Person, fields: Fields
) -> Response:
    def action(session: Session) -> None:
        placement = parse(Placement, {**fields, "region": None if "automatic" in fields else fields})
        place_region(session, principal=person, screening_id=screening_id, placement=placement)

    return _act(request, site, person, screening_id, fields, action)


@router.post("/screenings/{screening_id}/capture-time")
def redate(request: Request, screening_id: str, site: ThisSite, person: Person, fields: Fields) -> Response:
    def action(session: Session) -> None:
        captured_at = parse(CaptureTime, fields).captured_at
        correct_capture_time(session, principal=person, screening_id=screening_id, captured_at=captured_at)

    return _act(request, site, person, screening_id, fields, action)


@router.post("/screenings/{screening_id}/patient")
def release(request: Request, screening_id: str, site: ThisSite, person: Person, fields: Fields) -> Response:
    def action(session: Session) -> None:
        settle_patient(
            session,
            principal=person,
            screening_id=screening_id,
            record_number=parse(Release, fields).patient_id,
        )

    return _act(request, site, person, screening_id, fields, action)


@router.post("/screenings/{screening_id}/reports")
def sign_report(
    request: Request, screening_id: str, site: ThisSite, person: Person, fields: Fields
) -> Response:
    def action(session: Session) -> None:
        sign(
            session,
            principal=person,
            screening_id=screening_id,
            signature=parse(Signature, signature_values(fields)),
        )

    return _act(request, site, person, screening_id, fields, action)


@router.post("/screenings/{screening_id}/proposal")
def proposal(request: Request, screening_id: str, site: ThisSite, person: Person, fields: Fields) -> Response:
    """The next step that the form's findings lead to, so that the signer sees it before signing."""
    with site.db.read() as session:
        screening = fetch(session, person, Screening, screening_id)
        try:
            return render(
                request, "proposal.html", step=propose(screening, parse_findings(screening, by_eye(fields)))
            )
        except InvalidError as error:
            return render(request, "proposal.html", step=None, cause=error)


@router.get("/photographs/{photograph_id}/{view}")
def image(photograph_id: str, view: View, site: ThisSite, person: Person) -> Response:
    return image_response(site, person, photograph_id, view)


def _act(
    request: Request,
    site: Site,
    person: Principal,
    screening_id: str,
    fields: dict[str, str],
    action: Callable[[Session], None],
) -> Response:
    try:
        with site.db.write() as session:
            action(session)
    except (InvalidError, ConflictError) as error:
        return _page(request, site, person, screening_id, error=error, typed=fields)
    return RedirectResponse(f"/screenings/{screening_id}", 303)


def _page(request: Request, site: Site, person: Principal, screening_id: str, **form: Any) -> Response:
    with site.db.read() as session:
        screening = fetch(session, person, Screening, screening_id)
        reports = versions(session, [screening])[screening.id]
        page = render(
            request,
            "screening.html",
            screening=screening,
            reports=reports,
            current=bool(reports) and is_current(reports[-1], screening),
            disagreements=late_disagreements(reports[-1], screening) if reports else [],
            warnings=warnings_of(session, [screening])[screening.id],
            settings=site.settings,
            worker_alive=any_worker_alive(session),
            **form,
        )
    with site.db.write() as session:
        person.record(session, "screening.viewed", screening)
    return page
