from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.clinic import Clinic
from tests.support.pictures import blank, drawn, encode, pixels_of

CASE_KEYS = {
    "eye",
    "status",
    "source",
    "finding",
    "probabilities",
    "grades",
    "measures",
    "confidence",
    "needs_expert",
    "reasons",
    "images",
}


def stored_files(site):
    return [path for path in (site.settings.data_dir / "files").rglob("*") if path.is_file()]


def test_a_visit_becomes_one_case_for_each_eye_right_first(clinic):
    response = clinic.post(left=drawn("healthy"), right=drawn("ridge"))
    assert (response.status_code, response.json()["status"], response.json()["cases"]) == (
        201,
        "analysing",
        [],
    )
    clinic.work()
    screening = clinic.get(response.json())
    right, left = screening["cases"]
    assert screening["status"] == "preliminary"
    assert right.keys() == left.keys() >= CASE_KEYS
    assert (right["eye"], right["finding"], right["needs_expert"]) == ("right", "rop", True)
    assert (left["eye"], left["finding"], left["grades"], left["reasons"]) == ("left", "normal", {}, [])
    assert left["images"][0]["roi"] == pytest.approx([30, 0, 930, 720], abs=8)


def test_originals_come_back_byte_for_byte_with_previews_and_heat_maps(clinic):
    (photograph,) = clinic.screen(right=drawn("ridge")[1:2])["photographs"]
    original, preview, heat = (
        clinic.api.get(f"/api/v1/photographs/{photograph['id']}/{view}")
        for view in ("original", "preview", "heat-map")
    )
    assert original.content == drawn("ridge")[1]
    assert pixels_of(preview.content).shape == (720, 960, 3)
    assert heat.content.startswith(b"\x89PNG")
    assert original.headers["Cache-Control"] == "no-store"


def test_bad_files_are_named_and_the_good_ones_kept(clinic):
    bad = [("notes.txt", b"a letter"), ("cut.jpg", drawn("healthy")[0][:9000]), ("empty.jpg", b"")]
    screening = clinic.screen(right=drawn("healthy") + bad)
    causes = {each["name"]: each["problem"] for each in screening["rejected"]}
    assert [
        word in causes[name]
        for (name, _), word in zip(bad, ["not a JPEG", "cut short", "empty"], strict=True)
    ] == [True] * 3
    (case,) = screening["cases"]
    assert (case["finding"], case["needs_expert"], sum(image["used"] for image in case["images"])) == (
        "normal",
        True,
        5,
    )


def test_an_eye_with_nothing_usable_is_ungradable(clinic):
    for case in clinic.screen(right=[blank()], left=[b"not a picture"])["cases"]:
        assert (case["status"], case["finding"], case["confidence"], case["needs_expert"]) == (
            "ungradable",
            None,
            None,
            True,
        )


def test_only_the_demos_own_drawings_skip_the_checks(clinic):
    dark = encode(pixels_of(drawn("healthy")[0]) // 8)
    assert clinic.screen(right=[dark])["cases"][0]["status"] == "ungradable"


def test_a_conflicting_or_missing_side_waits_for_a_person(clinic):
    views = drawn("healthy")
    screening = clinic.screen(right=[*views[:3], ("OS_1.jpg", views[3])], images=[("x.jpg", views[4])])
    assert (screening["status"], screening["unassigned"]) == (
        "needs-eye",
        [{"name": "OS_1.jpg"}, {"name": "x.jpg"}],
    )
    assert screening["cases"][0]["needs_expert"]
    clinic.move(screening, "OS_1.jpg", "right")
    assert clinic.move(screening, "x.jpg", "right").json()["status"] == "analysing"
    clinic.work()
    screening = clinic.get(screening)
    assert (screening["status"], screening["revisions"], screening["cases"][0]["needs_expert"]) == (
        "preliminary",
        {"right": 3},
        False,
    )


def test_moving_a_photograph_analyses_both_eyes_again(clinic):
    screening = clinic.screen(right=[*drawn("healthy"), ("x.jpg", drawn("ridge")[1])], left=drawn("other"))
    clinic.move(screening, "x.jpg", "left")
    clinic.work()
    assert [[case["finding"] for case in each["cases"]] for each in (screening, clinic.get(screening))] == [
        ["rop", "normal"],
        ["normal", "rop"],
    ]


def test_an_eye_that_loses_its_last_photograph_is_not_imaged(clinic):
    screening = clinic.screen(right=drawn("healthy")[:1])
    clinic.move(screening, "0.jpg", "left")
    clinic.work()
    assert [case["eye"] for case in clinic.get(screening)["cases"]] == ["left"]


def test_a_file_input_left_empty_is_no_file(clinic):
    parts = [
        b'name="program"\r\n\r\nrop',
        b'name="patient_id"\r\n\r\n1',
        b'name="left"; filename=""\r\n\r\n',
        b'name="right"; filename="a"\r\n\r\n' + blank(),
    ]
    body = (
        b"".join(b"--B0UND\r\nContent-Disposition: form-data; " + part + b"\r\n" for part in parts)
        + b"--B0UND--\r\n"
    )
    response = clinic.api.post(
        "/api/v1/screenings", content=body, headers={"Content-Type": "multipart/form-data; boundary=B0UND"}
    )
    assert (response.json()["revisions"], response.json()["rejected"]) == ({"right": 1}, [])


def test_a_refusal_is_a_problem_document_that_names_its_cause_and_keeps_nothing(clinic):
    good = {"right": [blank()]}
    for arguments, cause in [
        ({"right": [("a.txt", b"words")]}, "a.txt: The file is not"),
        ({}, "No files"),
        ({"photo": [blank()]}, "photo: Send files under"),
        (good | {"data": {"program": "glaucoma"}}, "program: There is no program"),
        (good | {"data": {"patient_id": " "}}, "patient_id"),
        (good | {"data": {"birth_date": "01/02/2026"}}, "birth_date: Write the date with the year first"),
        (good | {"data": {"captured_at": "2199-01-01T10:00"}}, "future"),
        (
            good | {"data": {"captured_at": "2020-01-01T10:00", "birth_date": "2021-01-01"}},
            "before the patient was born",
        ),
        (good | {"data": {"treatd": "yes"}}, "treatd: There is no such field"),
        (good | {"data": {"treated": "perhaps"}}, "treated: Answer yes or no"),
    ]:
        response = clinic.post(**arguments)
        assert (response.status_code, response.headers["Content-Type"]) == (422, "application/problem+json")
        assert cause in response.json()["detail"]
    assert (clinic.api.get("/api/v1/screenings").json()["items"], stored_files(clinic.site)) == ([], [])


def test_limits(site, shelf):
    site.settings.max_files, site.settings.max_file_mib, site.settings.max_screening_mib = 2, 1, 3
    clinic, padded = Clinic(site, shelf), blank() + bytes(1 << 20)
    assert "limit of 1 MiB" in clinic.post(right=[blank(), padded]).json()["rejected"][0]["problem"]
    for files, cause in (([blank()] * 3, "2 files"), ([blank()] * 9, "2 files"), ([padded * 2] * 2, "3 MiB")):
        response = clinic.post(right=files)
        assert (response.status_code, cause in response.json()["detail"]) == (413, True)
    endless = iter(
        [b'--B\r\nContent-Disposition: form-data; name="right"; filename="a"\r\n\r\n', *[padded] * 4]
    )
    assert (
        clinic.api.post(
            "/api/v1/screenings", content=endless, headers={"Content-Type": "multipart/form-data; boundary=B"}
        ).status_code
        == 413
    )


def test_an_idempotency_key_gives_one_screening_even_when_sent_at_once(clinic):
    def send(_, content=blank()):  # noqa: B008
        return clinic.post(right=[content], headers={"Idempotency-Key": "visit-1"})

    with ThreadPoolExecutor(4) as pool:
        assert len({response.json()["id"] for response in pool.map(send, range(4))}) == 1
    assert send(0, blank(9)).status_code == 422
    assert len(stored_files(clinic.site)) == 1


def test_record_numbers_match_loosely_but_keep_leading_zeros(clinic):
    ids = [
        clinic.post(right=[blank()], data={"patient_id": number}).json()["id"]
        for number in ("ab 007", " AB007", "AB7")
    ]
    first = clinic.api.get("/api/v1/screenings", params={"patient_id": "Ab007", "limit": 1}).json()
    second = clinic.api.get(
        "/api/v1/screenings", params={"patient_id": "Ab007", "cursor": first["next"]}
    ).json()
    assert ([each["id"] for each in first["items"] + second["items"]], second["next"]) == (
        [ids[1], ids[0]],
        None,
    )


def test_an_identity_conflict_is_stored_and_held_until_a_clinician_settles_it(clinic):
    clinic.screen(right=[blank()], data={"patient_name": "Asha Rao", "birth_date": "2026-01-05"})
    assert (
        clinic.screen(right=[blank()], data={"patient_name": "RAO, Asha", "birth_date": "20260105"})["status"]
        == "preliminary"
    )
    held = clinic.screen(right=[blank()], data={"birth_date": "2026-01-06"})
    assert (held["status"], clinic.sign(held).status_code) == ("held", 409)
    clinic.screen(right=[blank()], data={"patient_id": "P-2"})
    address = f"/api/v1/screenings/{held['id']}/patient"
    assert clinic.api.post(address, json={"patient_id": "P-2"}).status_code == 403
    assert clinic.token("clinician").post(address, json={"patient_id": "P-2"}).is_success
    clinic.work()
    released = clinic.get(held)
    assert (released["status"], released["patient_id"]) == ("preliminary", "P-2")


def test_an_upload_that_cannot_be_stored_is_not_acknowledged(clinic):
    (clinic.site.settings.data_dir / "files" / "originals").write_text("in the way")
    assert clinic.post(right=[blank()]).status_code == 503
    assert clinic.api.get("/api/v1/screenings").json()["items"] == []


def test_waiting_ends_at_the_timeout(clinic):
    address = clinic.post(right=[blank()]).headers["Location"]
    assert clinic.api.get(address, params={"wait": 0.1}).json()["status"] == "analysing"


def test_one_eyes_photographs_sent_as_both_do_not_clear_both(clinic):
    for case in clinic.screen(right=drawn("healthy"), left=drawn("healthy"))["cases"]:
        assert "also sent as the other eye" in case["reasons"][0]
