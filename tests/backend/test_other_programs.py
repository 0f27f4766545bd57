"""The programs other than ROP, through REST and the pages."""

import pytest

from ocula_backend.core.audit import trail
from ocula_models.runtime.bundle import BundleError
from ocula_models.runtime.shelf import Shelf
from tests.support.clinic import Clinic
from tests.support.pictures import blank, drawn, needs_photographs, pixels_of, real

DENSE = {"finding": "cataract", "area": "extensive", "density": "dense", "location": "central"}
LENS = {"program": "pediatric-cataract"}


def place(clinic, screening, region, client=None):
    body = {"photograph": screening["photographs"][0]["id"], "region": region}
    return (client or clinic.api).post(f"/api/v1/screenings/{screening['id']}/region", json=body)


@needs_photographs
def test_a_moved_circle_is_analysed_again_and_can_be_taken_back(clinic):
    first = clinic.screen(data=LENS, right=[real("lens-photos")[2].read_bytes()], left=[blank()])
    region = {"x": 3200, "y": 1700, "radius": 1000}
    assert place(clinic, first, region).json()["status"] == "analysing"
    clinic.work()
    moved = clinic.get(first)
    assert moved["cases"][0]["images"][0]["roi"] == [2200, 700, 4200, 2700]
    assert (moved["revisions"], moved["photographs"][0]["region_placed"]) == ({"right": 2, "left": 1}, True)
    assert place(clinic, first, region).json()["revisions"] == moved["revisions"]
    assert clinic.sign(first, findings=DENSE).status_code == 409
    place(clinic, first, None)
    clinic.work()
    assert clinic.get(first)["cases"] == first["cases"]
    with clinic.site.db.read() as session:
        assert [entry.action for entry in trail(session, last=99, subject=None)].count(
            "photograph.region-placed"
        ) == 2


def test_a_circle_is_refused_where_it_cannot_be_or_by_whom_it_may_not(clinic):
    screening, inside = clinic.screen(data=LENS, right=[blank()]), {"x": 320, "y": 240, "radius": 99}
    for wrong, cause in (
        ({"x": 641}, "centre"),
        ({"radius": 0}, "radius"),
        ({"radius": 1e9}, "radius"),
        ({"y": "nan"}, "y"),
    ):
        response = place(clinic, screening, inside | wrong)
        assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert place(clinic, clinic.screen(right=[blank()]), inside).status_code == 422
    clinic.sign(screening, findings=DENSE)
    assert place(clinic, screening, inside).status_code == 403
    assert place(clinic, screening, inside, clinic.token("clinician")).json()["awaits_signature"]


@pytest.mark.parametrize(
    ("born", "due"), [("2026-02-20", "2026-03-08"), ("2026-01-01", "2026-03-04"), ("", "2026-03-04")]
)
def test_a_dense_cataracts_deadline_follows_the_childs_age(advance, clinic, born, due):
    screening = clinic.screen(data=LENS | {"birth_date": born}, right=[blank()], left=[blank(1)])
    assert clinic.sign(screening, findings=DENSE).json()["report"]["next_step"]["due_on"] == due


def test_pain_is_urgent_must_be_recorded_and_does_not_last(clinic):
    screening = clinic.screen(data={"program": "cornea", "pain": "yes"}, right=[blank()])
    assert "The patient has pain." in screening["cases"][0]["reasons"]
    assert 'class="badge urgent"' in clinic.browser("clinician").get("/").text
    assert "right.pain" in clinic.sign(screening, findings={"finding": "normal"}).json()["detail"]
    step = clinic.sign(screening, findings={"finding": "normal", "pain": "yes"}).json()["report"]["next_step"]
    assert (step["urgent"], "casualty (right eye)" in step["action"]) == (True, True)
    assert clinic.screen(data={"program": "cornea"}, right=[blank()])["intake"] == []
    assert clinic.post(data={"program": "rop", "pain": "yes"}, right=[blank()]).status_code == 422


def test_one_eyes_sooner_step_does_not_hide_the_others_referral(clinic):
    screening = clinic.screen(data={"program": "fundus-cataract"}, right=[blank()], left=[blank(1)])
    findings = {
        "right": {"finding": "cannot-determine"},
        "left": {"finding": "cataract", "severity": "moderate-severe", "acuity": "6/60"},
    }
    body = {"revisions": screening["revisions"], "findings": findings}
    signed = clinic.token("clinician").post(f"/api/v1/screenings/{screening['id']}/reports", json=body).json()
    assert "cataract surgery (left eye)" in signed["report"]["next_step"]["action"]
    assert "no measurement of visual acuity" in signed["limits"]
    assert (
        "no measurement of visual acuity"
        in clinic.browser("clinician").get(f"/screenings/{signed['id']}").text
    )


def test_a_fundus_photograph_has_an_enhanced_view(clinic):
    screening = clinic.screen(right=[drawn("healthy")[0], blank()])
    fundus, other = (
        clinic.api.get(f"/api/v1/photographs/{each['id']}/enhanced") for each in screening["photographs"]
    )
    assert (pixels_of(fundus.content).shape, other.status_code) == ((800, 800, 3), 404)


def test_a_program_without_its_model_fails_to_a_person_and_stops_no_other(site, cascade):
    def load(program):
        if program.name != "rop":
            raise BundleError("The backbone could not be downloaded.")
        return cascade

    clinic = Clinic(site, Shelf(load))
    screening = clinic.screen(data={"program": "cornea"}, right=[blank()])
    (case,) = screening["cases"]
    assert (case["status"], case["needs_expert"], "could not be loaded" in case["images"][0]["problem"]) == (
        "failed",
        True,
        True,
    )
    assert clinic.api.get(f"/api/v1/photographs/{screening['photographs'][0]['id']}/preview").is_success
    assert clinic.screen(right=drawn("healthy"))["cases"][0]["status"] == "assessed"


@pytest.mark.parametrize(
    ("program", "symptom", "days"), [("cornea", "pain", 0), ("pediatric-cataract", "white_pupil", 1)]
)
def test_a_symptom_that_the_imaged_eye_lacks_is_the_other_eyes(clinic, program, symptom, days):
    screening = clinic.screen(data={"program": program, symptom: "yes"}, right=[blank()])
    step = clinic.sign(screening, findings={"finding": "normal", symptom: "no"}).json()["report"]["next_step"]
    assert (step["urgent"], step["plans"]["left"]["due_within_days"]) == (True, days)


def test_a_corrected_age_reopens_a_report_whose_deadline_followed_it(advance, clinic):
    screening = clinic.screen(data=LENS | {"birth_date": "2016-01-01"}, right=[blank()])
    assert not clinic.sign(screening, findings=DENSE).json()["awaits_signature"]
    correction = {"patient_id": "P-1", "reason": "Wrong year", "to": {"birth_date": "2026-01-01"}}
    clinic.token("clinician").post("/api/v1/patients/corrections", json=correction)
    assert clinic.get(screening)["awaits_signature"]
