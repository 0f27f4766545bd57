"""Find or add a patient, see their visits, and mend their record."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel
from sqlalchemy.orm import Session

from ocula_backend.accounts.access import Permission, Principal, fetch
from ocula_backend.accounts.hospitals import list_hospitals, uploading_hospital
from ocula_backend.api.context import ThisSite
from ocula_backend.core.errors import ConflictError, InvalidError, RefusalError, parse
from ocula_backend.core.site import Site
from ocula_backend.core.text import Line
from ocula_backend.patients.identity import Identity
from ocula_backend.patients.lookalikes import lookalikes
from ocula_backend.patients.registry import (
    MOST_FOUND,
    add_patient,
    changes_of,
    known_patient,
    search_patients,
)
from ocula_backend.patients.tables import Patient
from ocula_backend.reports.report import versions
from ocula_backend.screenings.lists import of_patient
from ocula_backend.workflows.records import Correction, correct_patient, merge_patient
from ocula_web.rendering import render
from ocula_web.sessions import Fields, Person

router = APIRouter()


class Merge(BaseModel):
    into: Line
    merge_reason: Line
    confirmed: str = ""  # the id of the record that the person was shown


@router.get("/patients")
def patients_page(request: Request, site: ThisSite, person: Person, q: str = "") -> Response:
    return _patients(request, site, person, q)


@router.post("/patients")
def add(request: Request, site: ThisSite, person: Person, fields: Fields) -> Response:
    try:
        with site.db.write() as session:
            hospital = uploading_hospital(session, person, fields.get("hospital_id"))
            patient = add_patient(
                session, principal=person, hospital=hospital, identity=parse(Identity, fields)
            )
    except (InvalidError, ConflictError) as error:
        return _patients(request, site, person, fields.get("patient_id", ""), error=error, typed=fields)
    return RedirectResponse(f"/patients/{patient.id}", 303)


@router.get("/patients/{patient_id}")
def patient_page(request: Request, patient_id: str, site: ThisSite, person: Person) -> Response:
    return _patient(request, site, person, patient_id)


@router.post("/patients/{patient_id}/correction")
def correct(request: Request, patient_id: str, site: ThisSite, person: Person, fields: Fields) -> Response:
    def change(session: Session) -> Patient:
        return correct_patient(
            session, principal=person, patient_id=patient_id, correction=parse(Correction, fields)
        )

    return _change(request, site, person, patient_id, fields, change)


@router.post("/patients/{patient_id}/merge")
def merge(request: Request, patient_id: str, site: ThisSite, person: Person, fields: Fields) -> Response:
    def change(session: Session) -> Patient:
        wanted = parse(Merge, fields)
        hospital = fetch(session, person, Patient, patient_id).hospital
        kept = known_patient(
            session, principal=person, hospital=hospital, record_number=wanted.into, field="into"
        )
        if wanted.confirmed != kept.id:  # one mistyped digit must not join two patients
            whose = f"{kept.name or 'without a name'}, born {kept.birth_date or 'on an unknown day'}"
            raise ConflictError(
                f"Record {kept.record_number} is {whose}. Is that this patient?", confirm=kept.id
            )
        return merge_patient(
            session, principal=person, patient_id=patient_id, into=wanted.into, reason=wanted.merge_reason
        )

    return _change(request, site, person, patient_id, fields, change)


def _change(
    request: Request,
    site: Site,
    person: Principal,
    patient_id: str,
    fields: dict[str, str],
    change: Callable[[Session], Patient],
) -> Response:
    try:
        with site.db.write() as session:
            patient = change(session)
    except (InvalidError, ConflictError) as error:
        return _patient(request, site, person, patient_id, error, fields)
    return RedirectResponse(f"/patients/{patient.id}", 303)


def _patient(
    request: Request,
    site: Site,
    person: Principal,
    patient_id: str,
    error: RefusalError | None = None,
    typed: dict[str, str] | None = None,
) -> Response:
    with site.db.read() as session:
        patient = fetch(session, person, Patient, patient_id)
        if patient.merged_into_id:
            return RedirectResponse(f"/patients/{patient.merged_into_id}", 303)
        screenings = of_patient(session, principal=person, patient=patient)
        page = render(
            request,
            "patient.html",
            error=error,
            typed=patient.details.model_dump(mode="json", exclude_none=True) | (typed or {}),
            patient=patient,
            screenings=screenings,
            reports=versions(session, screenings),
            lookalikes=lookalikes(session, [patient])[patient.id],
            changes=changes_of(session, patient),
            settings=site.settings,
        )
    with site.db.write() as session:
        person.record(session, "patient.viewed", patient)
    return page


def _patients(request: Request, site: Site, person: Principal, query: str, **form: Any) -> Response:
    person.require(Permission.VIEW)
    with site.db.read() as session:
        patients = search_patients(session, principal=person, text=query)
        hospitals = list_hospitals(session, person.hospitals(Permission.UPLOAD))
        cut = len(patients) == MOST_FOUND
        return render(
            request, "patients.html", query=query, patients=patients, cut=cut, hospitals=hospitals, **form
        )
