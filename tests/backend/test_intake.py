"""Archives, frames, capture times, late photographs and files sent one by one."""

import re

import numpy as np
import pytest

from ocula_backend.core.settings import Settings
from ocula_backend.core.site import open_site
from ocula_migrations import upgrade
from tests.support.clinic import Clinic, multipart
from tests.support.files import dicom, taken_at, zipped
from tests.support.pictures import PATCHES, blank, drawn


def eyes(screening):
    return {each["name"]: each["eye"] for each in screening["photographs"]}


def add(clinic, screening, **files):
    return clinic.api.post(f"/api/v1/screenings/{screening['id']}/photographs", files=multipart(**files))


def stored(clinic, folder):
    return [path for path in (clinic.site.settings.data_dir / "files" / folder).rglob("*") if path.is_file()]


def test_an_archive_is_a_visit_and_each_file_keeps_its_own_side(clinic):
    sided = [dicom(PATCHES + n, ImageLaterality=code) for n, code in enumerate("RLR")]
    contents = {
        "1": sided[0],
        "2": sided[1],
        "3": sided[2],
        "左眼/a.png": blank(),
        "OS/4": dicom(PATCHES, Laterality="R"),
    }
    litter = {"__MACOSX/._1": b"x", "DICOMDIR": b"x", "inner.zip": zipped({"a.png": blank()})}
    screening = clinic.screen(images=[("v.jpg", zipped(contents | litter)), ("Thumbs.db", b"x")])
    assert eyes(screening) == {
        "v/1": "right",
        "v/2": "left",
        "v/3": "right",
        "v/OS/4": None,
        "v/左眼/a.png": "left",
    }
    assert [each["name"] for each in screening["rejected"]] == ["v/inner.zip"]
    assert (
        clinic.api.get(f"/api/v1/photographs/{screening['photographs'][0]['id']}/original").content
        == sided[0]
    )


def test_frames_are_photographs_of_one_stored_file_and_previews_hold_no_metadata(clinic):
    content = dicom(
        np.stack([PATCHES, 255 - PATCHES]), Laterality="L", PatientID="P-1", PatientName="Rao^Asha"
    )
    screening = clinic.screen(images=[("a.dcm", content)], right=[taken_at("2026:01:01 10:00:00")])
    frames = [each for each in screening["photographs"] if each["eye"] == "left"]
    assert [each["name"] for each in frames] == ["a.dcm (frame 1)", "a.dcm (frame 2)"]
    assert {clinic.api.get(f"/api/v1/photographs/{each['id']}/original").content for each in frames} == {
        content
    }
    previews = {
        clinic.api.get(f"/api/v1/photographs/{each['id']}/preview").content
        for each in screening["photographs"]
    }
    assert (len(previews), len(stored(clinic, "originals"))) == (3, 2)
    assert not any(word in preview for preview in previews for word in (b"Exif", b"Asha", b"2026"))


def test_limits_hold_inside_archives_and_across_frames_and_late_photographs(tmp_path, shelf):
    site = open_site(Settings(data_dir=tmp_path, max_files=3, max_screening_mib=1))
    upgrade(site.db)
    clinic, two_frames = Clinic(site, shelf), dicom(np.stack([PATCHES] * 2))
    for files, cause in (
        ([zipped({f"{n}.png": blank(n) for n in range(4)})], "at most 3 files"),
        ([zipped({"a.png": bytes(2 << 20)})], "1 MiB"),
        ([two_frames, two_frames], "at most 3 files"),
    ):
        response = clinic.post(right=files)
        assert (response.status_code, cause in response.json()["detail"]) == (413, True)
    assert add(clinic, clinic.screen(right=[two_frames]), left=[blank(1), blank(2)]).status_code == 413
    assert len(stored(clinic, "originals")) == 1


@pytest.mark.parametrize(
    ("files", "fields", "time", "source"),
    [
        ([blank()], {}, "2026-03-01T12:00:00Z", "upload"),
        (
            [taken_at("2026:02:27 10:00:00"), taken_at("2026:02:27 09:00:00")],
            {},
            "2026-02-27T03:30:00Z",
            "files",
        ),
        ([taken_at("2026:02:27 10:00:00", "+01:00")], {}, "2026-02-27T09:00:00Z", "files"),
        ([dicom(PATCHES, AcquisitionDateTime="20260226053000")], {}, "2026-02-26T00:00:00Z", "files"),
        (
            [taken_at("2031:01:01 00:00:00")],
            {"captured_at": "2026-02-28T05:30"},
            "2026-02-28T00:00:00Z",
            "person",
        ),
    ],
    ids=["none", "earliest", "offset", "dicom", "typed"],
)
def test_the_capture_time_and_where_it_came_from(advance, clinic, files, fields, time, source):
    clinic.add_hospital("East", "Asia/Kolkata")
    screening = clinic.screen(client=clinic.token(hospital="East"), right=files, data=fields)
    assert (screening["captured_at"], screening["captured_by"]) == (time, source)


@pytest.mark.parametrize(
    ("written", "cause"),
    [("2031:01:01 00:00:00", "in the future"), ("2000:01:01 00:00:00", "before the patient was born")],
)
def test_a_wrong_camera_clock_is_refused_and_named(advance, clinic, written, cause):
    response = clinic.post(right=[taken_at(written)], data={"birth_date": "2026-01-05"})
    assert (response.status_code, stored(clinic, "originals")) == (422, [])
    assert all(words in response.json()["detail"] for words in (cause, "camera's clock"))


def test_deadlines_count_from_the_capture_time_and_correcting_it_reopens_the_report(advance, clinic):
    screening = clinic.screen(right=[taken_at("2026:02:27 10:00:00")], left=[taken_at("2026:02:20 10:00:00")])
    assert "from 2026-02-20 to 2026-02-27" in screening["warnings"][0]
    assert clinic.sign(screening).json()["report"]["next_step"]["due_on"] == "2026-02-27"
    address, body = f"/api/v1/screenings/{screening['id']}/capture-time", {"captured_at": "2026-02-27T10:00"}
    assert clinic.api.post(address, json=body).status_code == 403
    assert clinic.token("clinician").post(address, json=body).json()["awaits_signature"]


def test_a_retake_is_analysed_with_its_eye_once_however_often_it_is_sent(clinic):
    screening = clinic.screen(right=[blank()], left=[drawn("other")[0]])
    clinic.sign(screening)
    for _ in range(2):
        assert add(clinic, screening, right=[("retake.jpg", drawn("ridge")[1])], images=[blank(1)]).is_success
    clinic.work()
    screening = clinic.get(screening)
    assert (screening["revisions"], screening["cases"][0]["finding"]) == ({"right": 2, "left": 1}, "rop")
    assert (screening["status"], screening["awaits_signature"], len(stored(clinic, "originals"))) == (
        "needs-eye",
        True,
        4,
    )
    assert add(clinic, screening, right=[b"words"]).status_code == 422


def test_many_photographs_get_their_side_at_once(clinic):
    screening = clinic.screen(images=[blank(n) for n in range(3)])
    page, ids = clinic.browser("photographer"), [each["id"] for each in screening["photographs"]]
    address, everything = f"/screenings/{screening['id']}/eyes", {"photograph": " ".join(ids)}
    page.post(address, data=everything | {"side": "left"})
    page.post(address, data=everything | {"side": "right", f"ticked.{ids[1]}": "on"})
    assert list(eyes(clinic.get(screening)).values()) == ["left", "right", "left"]


def test_a_file_sent_ahead_is_its_senders_alone_and_lasts_a_day(advance, clinic):
    page = clinic.browser("photographer")
    patient = page.post("/patients", data={"patient_id": "1"}).url.path.split("/")[-1]
    contents = {"OS1.png": blank(), "b.dcm": dicom(PATCHES, Laterality="L"), "forgotten.png": blank(1)}
    sent = {
        name: page.post("/files", files=multipart(images=[(name, content)])).json()
        for name, content in contents.items()
    }
    assert [each["eyes"] for each in sent.values()] == [["left"], ["left"], [None]]
    files = [{"id": sent[name]["id"], "name": name, "eye": "right"} for name in ("OS1.png", "b.dcm")]
    body = {"fields": {"program": "rop", "patient": patient}, "files": files}
    assert clinic.browser("clinician").post("/screenings", json=body).status_code == 410
    address = page.post("/screenings", json=body).json()["location"]
    # A person who saw the name outweighs it. A side in the file's header still waits for a second look.
    assert eyes(clinic.api.get(f"/api/v1{address}").json()) == {"OS1.png": "right", "b.dcm": None}
    clinic.work()
    assert len(stored(clinic, "staged")) == 1
    advance(hours=24)
    clinic.work()
    assert stored(clinic, "staged") == []


def test_a_file_sent_again_with_its_side_gets_it_and_a_sidecar_can_be_set_aside(clinic):
    screening = clinic.screen(images=[("a.png", blank()), ("OS.xml", b"<notes/>")])
    assert eyes(add(clinic, screening, right=[("a.png", blank())]).json()) == {"a.png": "right"}
    page, address = clinic.browser("photographer"), f"/screenings/{screening['id']}"
    sidecar = re.search(
        r'OS.xml: The file is not.*?name="photograph" value="(\w+)"', page.get(address).text, re.S
    )[1]
    page.post(f"{address}/eyes", data={"photograph": sidecar, "side": "neither"})
    assert list(clinic.get(screening)["revisions"]) == ["right"]


def test_an_unlikely_time_is_warned_of(advance, clinic):
    assert "over a week" in clinic.screen(right=[taken_at("2000:01:01 00:00:00")])["warnings"][0]
    screening = clinic.screen(right=[blank()])
    assert (
        "to 2035-01-01"
        in add(clinic, screening, left=[taken_at("2035:01:01 00:00:00")]).json()["warnings"][0]
    )
    address = f"/api/v1/screenings/{screening['id']}/capture-time"
    assert (
        clinic.api.post(address, json={"captured_at": 20260227})
        .json()["captured_at"]
        .startswith("2026-02-27")
    )
    assert clinic.sign(screening | {"revisions": {"right": 1, "left": 1}}).status_code == 409
