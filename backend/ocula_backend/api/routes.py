"""The routes under /api/v1."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from ocula_backend.accounts.access import Principal, fetch
from ocula_backend.api.context import Caller, ThisSite
from ocula_backend.api.documents import ScreeningDocument, ScreeningPage, documents
from ocula_backend.api.images import View, image_response
from ocula_backend.api.multipart import parse_visit, read_form
from ocula_backend.api.waiting import wait_for_analysis
from ocula_backend.core.errors import InvalidError, NotFoundError, parse
from ocula_backend.core.site import Site
from ocula_backend.screenings import lists
from ocula_backend.screenings.tables import Screening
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
from ocula_backend.workflows.receive import add_photographs, receive
from ocula_backend.workflows.sign import Signature, sign
from ocula_models.programs import UnknownProgramError, get_program
from ocula_models.programs.program import Plan

router = APIRouter(prefix="/api/v1")


class Assignment(BaseModel):
    photographs: list[str] = Field(min_length=1)
    eye: Side


@router.post("/screenings", status_code=201)
async def create_screening(
    request: Request, response: Response, site: ThisSite, caller: Caller
) -> ScreeningDocument:
    """Multipart: program, patient_id, and files under right, left or images."""
    async with read_form(request, site, caller) as (fields, uploads):
        visit = parse_visit(fields, request.headers.get("Idempotency-Key", ""))
        screening_id = await run_in_threadpool(receive, site, principal=caller, visit=visit, uploads=uploads)
    response.headers["Location"] = f"{router.prefix}/screenings/{screening_id}"
    return await run_in_threadpool(_view, site, caller, screening_id)


@router.get("/screenings")
def list_screenings(
    site: ThisSite,
    caller: Caller,
    patient_id: str | None = None,
    cursor: str | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = lists.PAGE,
) -> ScreeningPage:
    with site.db.read() as session:
        screenings, following = lists.search(
            session, principal=caller, record_number=patient_id, cursor=cursor, limit=limit
        )
        page = ScreeningPage(items=documents(session, screenings), next=following)
    with site.db.write() as session:
        for screening in screenings:
            caller.record(session, "screening.listed", screening)
    return page


@router.get("/screenings/{screening_id}")
async def get_screening(
    screening_id: str, site: ThisSite, caller: Caller, wait: Annotated[float, Query(ge=0)] = 0
) -> ScreeningDocument:
    """With `wait`, answers as soon as no analysis is pending, or after that many seconds (60 at most)."""
    if wait:
        await wait_for_analysis(site, caller, screening_id, wait)
    return await run_in_threadpool(_view, site, caller, screening_id)


@router.post("/screenings/{screening_id}/photographs")
async def add_late_photographs(
    request: Request, screening_id: str, site: ThisSite, caller: Caller
) -> ScreeningDocument:
    """Multipart: files under right, left or images."""
    async with read_form(request, site, caller) as (fields, uploads):
        if fields:
            raise InvalidError(f"{next(iter(fields))}: Only files can be added, under right, left or images.")
        await run_in_threadpool(
            add_photographs, site, principal=caller, screening_id=screening_id, uploads=uploads
        )
    return await run_in_threadpool(_view, site, caller, screening_id)


@router.post("/screenings/{screening_id}/capture-time")
def redate(screening_id: str, time: CaptureTime, site: ThisSite, caller: Caller) -> ScreeningDocument:
    with site.db.write() as session:
        screening = correct_capture_time(
            session, principal=caller, screening_id=screening_id, captured_at=time.captured_at
        )
        return documents(session, [screening])[0]


@router.post("/screenings/{screening_id}/eyes")
def assign_eyes(
    screening_id: str, assignment: Assignment, site: ThisSite, caller: Caller
) -> ScreeningDocument:
    with site.db.write() as session:
        screening = assign_eye(
            session,
            principal=caller,
            screening_id=screening_id,
            photograph_ids=assignment.photographs,
            side=assignment.eye,
        )
        return documents(session, [screening])[0]


@router.post("/screenings/{screening_id}/region")
def move_region(screening_id: str, placement: Placement, site: ThisSite, caller: Caller) -> ScreeningDocument:
    """Place the circle around a lens or a cornea. That eye is analysed again."""
    with site.db.write() as session:
        screening = place_region(session, principal=caller, screening_id=screening_id, placement=placement)
        return documents(session, [screening])[0]


@router.post("/screenings/{screening_id}/patient")
def release_screening(
    screening_id: str, release: Release, site: ThisSite, caller: Caller
) -> ScreeningDocument:
    with site.db.write() as session:
        screening = settle_patient(
            session, principal=caller, screening_id=screening_id, record_number=release.patient_id
        )
        return documents(session, [screening])[0]


@router.post("/screenings/{screening_id}/reports", status_code=201)
def sign_report(screening_id: str, signature: Signature, site: ThisSite, caller: Caller) -> ScreeningDocument:
    """Needs the personal token of a clinician or an expert."""
    with site.db.write() as session:
        return documents(
            session, [sign(session, principal=caller, screening_id=screening_id, signature=signature)]
        )[0]


@router.get("/photographs/{photograph_id}/{view}")
def get_image(photograph_id: str, view: View, site: ThisSite, caller: Caller) -> Response:
    return image_response(site, caller, photograph_id, view)


@router.post("/programs/{name}/plan")
def plan(name: str, findings: dict[str, Any], caller: Caller) -> Plan:
    """The next step for one eye's findings. Stores nothing."""
    try:
        program = get_program(name)
    except UnknownProgramError as error:
        raise NotFoundError(str(error)) from error
    return program.plan(parse(program.form, findings))


def _view(site: Site, caller: Principal, screening_id: str) -> ScreeningDocument:
    with site.db.read() as session:
        screening = fetch(session, caller, Screening, screening_id)
        document = documents(session, [screening])[0]
    with site.db.write() as session:
        caller.record(session, "screening.viewed", screening)
    return document
