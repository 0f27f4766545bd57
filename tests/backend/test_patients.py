"""Whose photographs they are, and mending a record."""

import re

import pytest

from tests.support.clinic import NO_ROP, multipart
from tests.support.files import dicom
from tests.support.pictures import PATCHES, blank

ASHA = {"PatientID": "0042", "PatientName": "Rao^Asha", "PatientBirthDate": "20260105"}
RECORD = {"patient_id": "0042", "patient_name": "Asha Rao", "birth_date": "2026-01-05"}


def change(clinic, route, client=None, **body):
    return (client or clinic.token("clinician")).post(
        f"/api/v1/patients/{route}", json={"reason": "Checked"} | body
    )


def visits(clinic, record_number):
    return clinic.api.get("/api/v1/screenings", params={"patient_id": record_number}).json()["items"]


def settle(clinic, screening, record_number):
    return clinic.token("clinician").post(
        f"/api/v1/screenings/{screening['id']}/patient", json={"patient_id": record_number}
    )


def test_dicom_names_the_patient_when_nothing_else_does(clinic):
    screening = clinic.screen(data={"patient_id": ""}, right=[dicom(PATCHES, **ASHA)])
    assert clinic.sign(screening).json()["report"]["patient"] == RECORD
    assert (
        clinic.screen(data=RECORD | {"patient_id": " 0042"}, right=[dicom(PATCHES + 1, **ASHA)])["status"]
        == "preliminary"
    )
    assert (
        "patient_id"
        in clinic.post(data={"patient_id": ""}, right=[dicom(PATCHES, PatientName="X")]).json()["detail"]
    )


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"PatientID": "42"}, "record number 42"),
        ({"PatientName": "Rao^Usha"}, "name Usha Rao"),
        ({"PatientBirthDate": "20260501"}, "birth 2026-05-01"),
    ],
)
def test_files_that_disagree_with_the_chosen_patient_are_held_at_first_or_later(clinic, tags, cause):
    stray = dicom(PATCHES, **ASHA | tags)
    at_first, later = clinic.screen(data=RECORD, right=[stray]), clinic.screen(data=RECORD, right=[blank()])
    later = clinic.api.post(
        f"/api/v1/screenings/{later['id']}/photographs", files=multipart(left=[stray])
    ).json()
    for screening in (at_first, later):
        assert (screening["status"], cause in screening["held_reason"]) == ("held", True)
        assert clinic.sign(screening).status_code == 409


def test_files_of_two_patients_are_held_for_neither_and_still_reach_a_person(clinic):
    screening = clinic.screen(
        data={"patient_id": ""}, right=[dicom(PATCHES, **ASHA), dicom(PATCHES, PatientID="7")]
    )
    assert (screening["status"], screening["patient_id"], "0042 and 7" in screening["held_reason"]) == (
        "held",
        None,
        True,
    )
    page = clinic.browser("clinician")
    assert all(
        "Patient not settled" in page.get(path).text for path in ("/", f"/screenings/{screening['id']}")
    )
    clinic.screen(data=RECORD, right=[blank()])
    released = settle(clinic, screening, "0042").json()
    assert (released["patient_id"], [each["name"] for each in released["rejected"]]) == ("0042", ["1.jpg"])


def test_a_released_screening_still_says_whom_its_files_name_and_hears_of_later_ones(clinic):
    screening = clinic.screen(data=RECORD, right=[dicom(PATCHES, **ASHA | {"PatientID": "0024"})])
    late = clinic.api.post(
        f"/api/v1/screenings/{screening['id']}/photographs",
        files=multipart(left=[dicom(PATCHES, PatientID="B2")]),
    )
    assert all(number in late.json()["held_reason"] for number in ("0024", "B2"))
    assert ["0024" in each for each in settle(clinic, screening, "0042").json()["warnings"]] == [True, False]


@pytest.mark.parametrize(
    "tags",
    [
        [{"PatientName": "Rao^Asha"}, {"PatientName": "Li^Wei"}],
        [{"PatientID": "P-1", "IssuerOfPatientID": issuer} for issuer in "AB"],
        [{"PatientID": "P-1", "PatientBirthDate": "21000101"}],
    ],
)
def test_files_that_cannot_all_be_right_are_held_though_the_record_says_nothing(clinic, tags):
    assert clinic.screen(right=[dicom(PATCHES, **each) for each in tags])["status"] == "held"


def test_a_photograph_of_someone_else_is_held_but_only_within_a_hospital(clinic):
    first = clinic.screen(data=RECORD, right=[blank()])
    assert clinic.screen(data=RECORD, right=[blank()])["status"] == "preliminary"
    assert "already in a screening of record 0042" in clinic.screen(right=[blank()])["held_reason"]
    clinic.add_hospital("South")
    assert clinic.screen(client=clinic.token(hospital="South"), right=[blank()])["held_reason"] is None
    assert settle(clinic, first, "P-1").json()["patient_id"] == "P-1"
    assert clinic.sign(first).status_code == 409  # it was read as the other patient's
    clinic.sign(clinic.get(first))
    assert settle(clinic, first, "0042").status_code == 409


@pytest.mark.parametrize(
    ("other", "likeness"),
    [
        ({"patient_name": "Baby 2 of Meera Rao"}, "twin"),
        ({"patient_name": "RAO, Asha"}, "same name and date of birth"),
        ({"birth_date": "2026-05-01"}, "nearly the same date"),
        ({"patient_id": "42", "patient_name": "Bo Li", "birth_date": "2025-01-01"}, "leading zeros"),
        ({"patient_name": "Bo Li"}, None),
        ({"birth_date": "2019-07-23"}, None),
    ],
)
def test_twins_and_near_identical_records_are_warned_of(clinic, other, likeness):
    clinic.screen(data=RECORD, right=[blank()])
    screening = clinic.screen(data=RECORD | {"patient_id": "9"} | other, right=[blank(1)])
    assert [likeness in each and "0042" in each for each in screening["warnings"]] == [True] * bool(likeness)
    assert screening["status"] == "preliminary"


def test_a_correction_keeps_what_the_record_said_and_what_was_signed(advance, clinic):
    screening = clinic.screen(data=RECORD, right=[blank()])
    clinic.sign(screening)
    clinic.screen(right=[blank(1)])
    assert (
        change(clinic, "corrections", clinic.api, patient_id="0042", to={"patient_name": "X"}).status_code
        == 403
    )
    assert change(clinic, "corrections", patient_id="0042", to={"patient_id": "p-1"}).status_code == 409
    advance(days=9)
    assert (
        "before the patient was born"
        in change(clinic, "corrections", patient_id="0042", to={"birth_date": "2026-03-05"}).json()["detail"]
    )
    corrected = change(
        clinic, "corrections", patient_id="0042", to={"patient_id": "0043", "patient_name": "Usha Rao"}
    )
    assert corrected.json() == RECORD | {"patient_id": "0043", "patient_name": "Usha Rao"}
    assert (visits(clinic, "0042"), visits(clinic, "0043")[0]["report"]["patient"]) == ([], RECORD)
    page = clinic.browser("clinician")
    report = page.get(f"/screenings/{screening['id']}").text
    assert "was signed for Asha Rao" in report
    assert "0042, Asha Rao" in page.get(f"/patients/{report.split('/patients/')[1][:32]}").text


def test_the_page_says_whose_record_it_would_merge_into_before_it_does(clinic):
    clinic.screen(data=RECORD, right=[blank()])
    screening, page = clinic.screen(right=[blank(1)]), clinic.browser("clinician")
    address = re.search(r"/patients/\w{32}", page.get(f"/screenings/{screening['id']}").text)[0]
    form = {"into": "0042", "merge_reason": "Entered twice"}
    asked = page.post(f"{address}/merge", data=form).text
    assert ("is Asha Rao, born 2026-01-05" in asked, clinic.get(screening)["patient_id"]) == (True, "P-1")
    confirmed = re.search(r'name="confirmed" value="(\w+)"', asked)[1]
    assert "merged in record" in page.post(f"{address}/merge", data=form | {"confirmed": confirmed}).text
    assert (clinic.get(screening)["patient_id"], page.get(address).url.path) == (
        "0042",
        f"/patients/{confirmed}",
    )


def test_a_merge_joins_the_visits_and_the_old_number_leads_to_them(clinic):
    treated = clinic.screen(data={"patient_id": "TEMP-1", "treated": "yes"}, right=[blank()])
    clinic.sign(treated, findings=NO_ROP | {"treatment": "laser"})
    unsigned = clinic.screen(data=RECORD, right=[blank(1)])
    clinic.screen(data={"patient_id": "8", "birth_date": "2026-02-02"}, right=[blank(2)])
    assert "dates of birth differ" in change(clinic, "merges", patient_id="8", into="0042").json()["detail"]
    assert change(clinic, "merges", patient_id="temp-1", into="0042").json() == RECORD
    assert clinic.get(unsigned)["intake"] == ["treated"]
    again = clinic.screen(data={"patient_id": "TEMP-1"}, right=[blank(), dicom(PATCHES, PatientID="TEMP-1")])
    assert (again["patient_id"], again["status"]) == ("0042", "preliminary")
    assert len(visits(clinic, "TEMP-1")) == len(visits(clinic, "0042")) == 3
    assert change(clinic, "merges", patient_id="TEMP-1", into="0042").status_code == 422
