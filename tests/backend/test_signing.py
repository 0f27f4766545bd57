from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from ocula_backend.reports.tables import ReportVersion
from tests.support.clinic import NO_ROP, TYPE_1
from tests.support.pictures import blank, drawn


def listed(client, queue, screening):
    return screening["id"] in client.get(queue).text


def test_the_signers_findings_stand_with_the_models_unchanged_beside_them(advance, clinic):
    before = clinic.screen(right=drawn("healthy"), left=drawn("other"))
    after = clinic.sign(before, findings=TYPE_1).json()
    case = after["cases"][0]
    assert (after["status"], case["source"], case["finding"], case["grades"]["severity"]["value"]) == (
        "final",
        "signed",
        "rop",
        "severe",
    )
    assert (case["probabilities"], case["confidence"]) == ({}, None)
    assert case["analysis"].items() <= before["cases"][0].items()
    assert {"action": "Treat", "due_on": "2026-03-03", "urgent": True}.items() <= after["report"][
        "next_step"
    ].items()


def test_a_change_is_an_amendment_with_a_reason_and_the_old_version_stays(clinic):
    screening = clinic.screen(right=[blank()])
    clinic.sign(screening, comment="First opinion")
    assert clinic.sign(screening).status_code == 409
    assert clinic.sign(screening, amends=1).status_code == 422
    assert clinic.sign(screening, amends=1, amendment_reason="Looked again").json()["status"] == "amended"
    page = clinic.browser("clinician").get(f"/screenings/{screening['id']}").text
    assert ("First opinion" in page, "Looked again" in page) == (True, True)
    with pytest.raises(RuntimeError, match="never changes"), clinic.site.db.write() as session:
        session.scalars(select(ReportVersion)).first().content = {}


def test_of_two_signatures_at_once_one_wins(clinic):
    screening, clients = clinic.screen(right=[blank()]), [clinic.token("clinician"), clinic.token("expert")]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda client: clinic.sign(screening, client).status_code, clients)) == [
            201,
            409,
        ]


def test_signing_is_refused_once_the_photographs_changed(clinic):
    seen = clinic.screen(right=[blank()], images=[("x.jpg", blank(1))])
    clinic.move(seen, "x.jpg", "right")
    assert clinic.sign(seen).status_code == 409


def test_a_change_after_signing_returns_the_screening_to_the_worklist(clinic):
    screening, clinician = clinic.screen(right=[blank(), ("x.jpg", blank(1))]), clinic.browser("clinician")
    clinic.sign(screening)
    assert not listed(clinician, "/", screening)
    assert clinic.move(screening, "x.jpg", "left").status_code == 403
    clinic.move(screening, "x.jpg", "left", clinic.token("clinician"))
    clinic.work()
    assert (listed(clinician, "/", screening), clinic.get(screening)["status"]) == (True, "preliminary")


def test_a_person_can_sign_without_a_model_and_hears_if_it_then_finds_more(clinic):
    screening = clinic.post(right=drawn("ridge")).json()
    assert not clinic.sign(screening).json()["awaits_signature"]
    clinic.work()
    assert clinic.get(screening)["awaits_signature"]
    assert (
        "found more than the signer" in clinic.browser("clinician").get(f"/screenings/{screening['id']}").text
    )
    assert not clinic.sign(screening, amends=1, amendment_reason="Confirmed", model_seen=["right"]).json()[
        "awaits_signature"
    ]


def test_a_case_waits_for_an_expert_until_one_has_read_it(clinic):
    expert = clinic.browser("expert")
    clear, uncertain = (
        clinic.screen(right=drawn("healthy")),
        clinic.screen(right=drawn("healthy"), data={"treated": "yes"}),
    )
    assert (listed(expert, "/experts", clear), listed(expert, "/experts", uncertain)) == (False, True)
    untreated = NO_ROP | {"treatment": "none"}
    clinic.sign(uncertain, findings=untreated)
    assert listed(expert, "/experts", uncertain)
    assert "No expert read" in expert.get(f"/screenings/{uncertain['id']}").text
    clinic.sign(
        uncertain, clinic.token("expert"), findings=untreated, amends=1, amendment_reason="Expert reading"
    )
    assert not listed(expert, "/experts", uncertain)


def test_the_worklist_puts_the_urgent_first(clinic):
    order = [
        clinic.screen(right=files, left=drawn("other"))["id"]
        for files in (drawn("healthy"), [blank()], drawn("ridge"))
    ]
    page = clinic.browser("photographer").get("/").text
    assert sorted(order, key=page.index) == order[::-1]


def test_findings_that_leave_it_open_are_not_normal(clinic):
    (case,) = clinic.sign(
        clinic.screen(right=[blank()]), findings=NO_ROP | {"stage": "cannot-determine"}
    ).json()["cases"]
    assert (case["source"], case["status"], case["finding"]) == ("signed", "ungradable", None)


def test_a_missing_eye_is_photographed_within_a_day_without_hiding_a_treatment(advance, clinic):
    step = clinic.sign(clinic.screen(right=[blank()]), findings=TYPE_1).json()["report"]["next_step"]
    assert (step["due_on"], step["action"]) == (
        "2026-03-02",
        "Treat (right eye); Photograph again or examine at the bedside (left eye)",
    )


def test_dates_count_from_the_hospitals_day_and_a_later_one_needs_a_reason(advance, clinic):
    clinic.add_hospital("East", "Pacific/Auckland")
    clinician = clinic.token("clinician", hospital="East")
    screening = clinic.screen(client=clinician, right=[blank()], left=[blank(1)])
    assert "needs a reason" in clinic.sign(screening, clinician, due_on="2026-03-10").json()["detail"]
    step = clinic.sign(screening, clinician, due_on="2026-03-10", date_reason="Unstable").json()["report"][
        "next_step"
    ]
    assert (step["proposed_on"], step["due_on"]) == ("2026-03-09", "2026-03-10")


def test_a_refused_form_keeps_what_was_typed(clinic):
    screening = clinic.screen(right=[blank()])
    form = {
        "revision.right": "1",
        "right.zone": "vascularised",
        "right.stage": "2",
        "right.plus": "none",
        "comment": "<b>Seen</b>",
    }
    response = clinic.browser("clinician").post(f"/screenings/{screening['id']}/reports", data=form)
    assert response.status_code == 422
    for kept in (
        "fully vascularised retina",
        'value="2" required checked',
        "&lt;b&gt;Seen&lt;/b&gt;</textarea>",
    ):
        assert kept in response.text


def test_the_plan_route(clinic):
    plan = clinic.api.post("/api/v1/programs/rop/plan", json=TYPE_1 | {"bedside": True}).json()
    assert (plan["type"], plan["due_within_days"]) == (1, 2)
    assert (
        "zone" in clinic.api.post("/api/v1/programs/rop/plan", json=TYPE_1 | {"zone": "IV"}).json()["fields"]
    )


def test_an_eye_signed_as_diseased_does_not_fall_to_normal_when_a_photograph_joins_it(clinic):
    views = drawn("healthy")
    screening = clinic.screen(right=views[:4], left=drawn("other"), images=[("x.jpg", views[4])])
    clinic.sign(screening, findings=TYPE_1)
    clinic.move(screening, "x.jpg", "right", clinic.token("clinician"))
    clinic.work()
    assert "signed it as diseased" in clinic.get(screening)["cases"][0]["reasons"][0]
    page = clinic.browser("clinician").get("/").text
    assert (">Urgent<" in page, "photographs changed since" in page, "No ROP seen" in page) == (
        True,
        True,
        False,
    )


def test_overruling_the_model_takes_having_seen_it(clinic):
    unseen, seen = (
        clinic.sign(clinic.screen(right=drawn("ridge")), model_seen=eyes) for eyes in ([], ["right"])
    )
    assert (unseen.json()["awaits_signature"], seen.json()["awaits_signature"]) == (True, False)


def test_a_treatment_must_be_recorded_and_holds_at_later_visits(advance, clinic):
    first = clinic.screen(right=[blank()], data={"treated": "yes"})
    assert "right.treatment" in clinic.sign(first).json()["fields"]
    treated = NO_ROP | {"treatment": "anti-VEGF"}
    assert "future" in clinic.sign(first, findings=treated | {"treated_on": "2026-03-02"}).json()["detail"]
    clinic.sign(first, findings=treated)
    assert clinic.screen(right=drawn("healthy"))["cases"][0]["reasons"] == [
        "The infant was treated for ROP before."
    ]


def test_a_treatment_ticked_by_mistake_ends_with_the_signers_word(clinic):
    clinic.sign(
        clinic.screen(right=[blank()], data={"treated": "yes"}), findings=NO_ROP | {"treatment": "none"}
    )
    assert clinic.screen(right=[blank()])["intake"] == []


def test_a_visit_with_nothing_left_to_read_is_signed_as_a_retake(advance, clinic):
    screening = clinic.screen(images=[("cut.jpg", drawn("healthy")[0][:9000])])
    assert "Sign as" in clinic.browser("clinician").get(f"/screenings/{screening['id']}").text
    assert clinic.sign(screening).json()["report"]["next_step"]["due_on"] == "2026-03-02"
