"""Find or add a patient, and see their visits."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from ocula_backend.accounts.access import Permission, Principal, fetch
from ocula_backend.accounts.hospitals import list_hospitals, uploading_hospital
from ocula_backend.api.context import ThisSite
from ocula_backend.core.errors import ConflictError, InvalidError, parse
from ocula_backend.core.site import Site
from ocula_backend.patients.registry import MOST_FOUND, Identity, add_patient, search_patients
from ocula_backend.patients.tables import Patient
from ocula_backend.reports.report import versions
from ocula_backend.screenings.lists import of_patient
from ocula_web.rendering import render
from ocula_web.sessions import Fields, Person

router = APIRouter()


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
    with site.db.read() as session:
        patient = fetch(session, person, Patient, patient_id)
        screenings = of_patient(session, principal=person, patient=patient)
        reports = versions(session, screenings)
        page = render(
            request,
            "patient.html",
            patient=patient,
            screenings=screenings,
            reports=reports,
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
