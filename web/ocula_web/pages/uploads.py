"""What the upload form's script calls: each file alone, and then the screening that they make."""

from typing import Annotated

from fastapi import APIRouter, Header, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from ocula_backend.accounts.access import Permission, Principal, fetch
from ocula_backend.accounts.hospitals import uploading_hospital
from ocula_backend.api.context import ThisSite
from ocula_backend.api.multipart import parse_visit, read_form
from ocula_backend.core.errors import InvalidError
from ocula_backend.core.site import Site
from ocula_backend.patients.identity import Details
from ocula_backend.patients.tables import Patient
from ocula_backend.screenings.capture import earliest
from ocula_backend.screenings.staging import StagedFile, stage, staged
from ocula_backend.screenings.uploads import Upload, inspect
from ocula_backend.workflows.receive import add_photographs, receive
from ocula_models.imaging.sides import Eye, side_of
from ocula_web.sessions import Person, csrf_token

router = APIRouter()


class Dropped(BaseModel):
    names: list[str]
    stated: Eye | None


class Sent(BaseModel):
    """What a file turned out to hold."""

    id: str
    eyes: list[Eye | None]  # of each photograph in it
    captured_at: str | None  # in the hospital's time, as a form's input takes it
    patients: list[str]
    problem: str | None


class Submission(BaseModel):
    fields: dict[str, str] = {}
    files: list[StagedFile]


@router.post("/sides")
def sides(dropped: Dropped, person: Person) -> list[Eye | None]:
    """The browser asks, so that the rule for sides is written once."""
    return [side_of(name, dropped.stated) for name in dropped.names]


@router.get("/csrf")
def token(request: Request, person: Person) -> str:
    """For a page that outlived its sign-in. Another site cannot read the answer."""
    return csrf_token(request)


@router.post("/files", status_code=201)
async def send_file(request: Request, site: ThisSite, person: Person) -> Sent:
    async with read_form(request, site, person) as (fields, uploads):
        if len(uploads) != 1:
            raise InvalidError("Send one file at a time.")
        return await run_in_threadpool(_take, site, person, fields.get("hospital_id"), uploads[0])


@router.post("/screenings", status_code=201)
def create(
    submission: Submission, site: ThisSite, person: Person, idempotency_key: Annotated[str, Header()] = ""
) -> dict[str, str]:
    person.require(Permission.UPLOAD)
    fields = dict(submission.fields)
    with site.db.read() as session:  # by the page's own patient, whose number may have been corrected since
        patient = fetch(session, person, Patient, fields.pop("patient", ""))
    visit = parse_visit(
        fields | {"patient_id": patient.record_number, "hospital_id": patient.hospital_id}, idempotency_key
    )
    with staged(site, person, submission.files) as uploads:
        return {"location": f"/screenings/{receive(site, principal=person, visit=visit, uploads=uploads)}"}


@router.post("/screenings/{screening_id}/photographs")
def add(screening_id: str, submission: Submission, site: ThisSite, person: Person) -> dict[str, str]:
    with staged(site, person, submission.files) as uploads:
        add_photographs(site, principal=person, screening_id=screening_id, uploads=uploads)
    return {"location": f"/screenings/{screening_id}"}


def _take(site: Site, person: Principal, hospital_id: str | None, upload: Upload) -> Sent:
    with site.db.read() as session:
        hospital = uploading_hospital(session, person, hospital_id)
    with inspect(site, [upload], hospital=hospital, screening_id="") as arrival:
        captured_at = earliest(arrival.photographs)
        return Sent(
            id=stage(site, person, upload),
            eyes=[each.eye for each in arrival.photographs if not each.problem],
            captured_at=f"{captured_at.astimezone(hospital.zone):%Y-%m-%dT%H:%M}" if captured_at else None,
            patients=[str(Details.in_file(each)) for each in arrival.patients],
            problem=None if arrival.files else next((each.problem for each in arrival.photographs), None),
        )
