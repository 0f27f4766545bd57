"""Real Chromium against a real server. OCULA_TEST_SCREENSHOTS names a folder for each page's picture."""

import os
import re
from functools import partial
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from ocula_models.runtime.cascade import Source
from tests.support.clinic import multipart
from tests.support.files import dicom, taken_at, zipped
from tests.support.pictures import DATA, PATCHES, blank, drawn, needs_photographs, real
from tests.support.processes import require

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTHS = {"phone": 390, "desktop": 1280}
PASSWORD = "a long enough password"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = (
            playwright.chromium.launch(executable_path=require("chromium"), args=QUIET)
            .new_context()
            .new_page()
        )
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        # A request that a test makes fail is logged too, and is no fault of a script's.
        made_to_fail = re.compile("ERR_INTERNET_DISCONNECTED|ERR_FAILED|status of (401|403|410)")
        page.on(
            "console",
            lambda m: m.type == "error" and not made_to_fail.search(m.text) and errors.append(m.text),
        )
        expect.set_options(timeout=60_000)
        yield page
        assert errors == []


def look(page, name):
    for device, width in WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, (
            f"{name} is too wide for a {device}"
        )
        if folder := os.environ.get("OCULA_TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{device}.png", full_page=True)


def visit(cascade):
    """Real photographs where there are some. Outside the demo, drawn ones may well be ungradable."""
    if DATA.is_dir():
        paths = real("infant-fundus", label="normal", camera="retcam")[:12]
        examined = cascade.examine([Source(path.name, partial(path.open, "rb")) for path in paths])
        # The page is under test and not the model, so the photographs are ones that it finds clearly normal.
        clearest = sorted(range(12), key=lambda n: cascade.assess([examined[n]]).probabilities["rop"])
        normal = [paths[n].read_bytes() for n in clearest[:5]]
        ridge = real("infant-fundus", label_source="ridge-mask", camera="retcam")[2].read_bytes()
    else:
        normal, ridge = drawn("healthy"), drawn("ridge")[1]
    names = ["OD1.jpg", "OS1.jpg", "OS2.jpg", "OS3.jpg", "IMG_7.jpg", "OS4.jpg", "OD_notes.txt"]
    return [
        {"name": name, "mimeType": "image/jpeg", "buffer": content}
        for name, content in zip(names, [*normal, ridge, b"words"], strict=True)
    ]


def fill(page, values):
    for label, value in values.items():
        page.get_by_label(re.compile(f"^\\s*{label}")).fill(value)


def sign_in(installation, page):
    link = installation.run(
        "users", "add", "c@north.example", "--name", "C", "--hospital", "North", "--role", "clinician"
    )
    page.goto(link.stdout.strip())
    look(page, "invitation")
    fill(page, {"Password": PASSWORD})
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Worklist").wait_for()


def test_from_the_first_start_to_a_signed_report(installation, page, cascade):
    with installation.serve():
        page.goto(re.search(r"http\S+/setup/\S+", installation.output)[0])
        look(page, "setup")
        fill(
            page,
            {
                "Hospital": "North",
                "Your name": "Test account",
                "E-mail": "a@north.example",
                "Password": PASSWORD,
            },
        )
        page.get_by_role("button", name="Create").click()
        look(page, "worklist-empty")
        page.get_by_role("button", name="Sign out").click()
        look(page, "sign-in")
        fill(page, {"E-mail": "a@north.example", "Password": PASSWORD})
        page.keyboard.press("Enter")

        page.get_by_role("link", name="New screening").click()
        fill(page, {r"Record number\s*$": "0042", "Name": "Invented Infant", "Date of birth": "2026-01-05"})
        look(page, "patients")
        page.get_by_role("button", name="Add patient").click()
        unsorted, right, left = (
            page.get_by_role("region", name=name, exact=True)
            for name in ("Both eyes", "Right (OD)", "Left (OS)")
        )
        unsorted.locator("[type=file]").set_input_files(visit(cascade))
        expect(left.locator("li")).to_have_count(4)
        left.locator("li", has_text="OS4.jpg").get_by_role("button", name="Right").click()
        expect(right.locator("li")).to_have_count(3)
        look(page, "upload")
        page.get_by_role("button", name="Send for analysis").click()

        expect(page.get_by_role("status")).to_contain_text("Needs a side")
        expect(page.get_by_text("OD_notes.txt: The file is not")).to_be_visible()
        look(page, "needs-side")
        page.get_by_role("region", name="Needs a side").get_by_role("button", name="Left").click()
        expect(page.get_by_role("status")).to_contain_text("Preliminary")
        page.get_by_role("link", name="Experts' queue").click()
        look(page, "experts")
        page.get_by_role("link", name="Invented Infant").click()
        assert page.locator("#sign input:checked").count() == 0
        right_form, left_form = (page.get_by_role("group", name=name) for name in ("Right (OD)", "Left (OS)"))
        if DATA.is_dir():
            expect(right.locator(".finding")).to_contain_text(re.compile(r"^\s*ROP"))
            expect(right.locator("figure:visible")).to_contain_text(re.compile(r"OS4.jpg\s+★ Decided"))
            expect(right.locator("figure:visible .heat")).to_be_visible()
            left_form.get_by_role("button", name="Adopt").click()
            expect(left_form.get_by_label("0", exact=True)).to_be_checked()
        for form, stage in ((right_form, "2"), (left_form, "0")):
            for option in ("II", stage, "None"):
                form.get_by_label(option, exact=True).first.check()
        expect(page.locator("#proposal")).to_contain_text("Examine again by")
        look(page, "report")

        page.get_by_role("button", name="Sign as").click()
        expect(page.get_by_role("status")).to_contain_text("Signed")
        expect(page.locator(".signed .finding")).to_have_text(["ROP, minor", "No ROP seen"])
        look(page, "signed")
        page.get_by_role("link", name="Worklist").click()
        expect(page.get_by_text("Nothing is waiting")).to_be_visible()


def test_an_answer_that_arrives_while_the_signer_writes_is_not_taken_as_seen(installation, page):
    api = installation.api()
    with installation.serve() as server:
        sign_in(installation, page)
        (worker,) = psutil.Process(server.pid).children()
        worker.suspend()
        try:
            created = api.post(
                "/api/v1/screenings",
                data={"program": "rop", "patient_id": "1"},
                files=multipart(right=[blank()]),
            )
            page.goto(f"{installation.address}/screenings/{created.json()['id']}")
            look(page, "analysing")
            page.get_by_label("II", exact=True).first.check()
        finally:
            worker.resume()
        expect(page.get_by_text("The model answered while you were writing")).to_be_visible()
        expect(page.get_by_label("II", exact=True).first).to_be_checked()
        expect(page.locator("[name='seen.right']")).to_have_value("")
        look(page, "ungradable")
        page.get_by_role("button", name="I have seen it").click()
        expect(page.locator("[name='seen.right']")).to_have_value("yes")


@needs_photographs
def test_the_other_programs_from_upload_to_signature(installation, page):
    installation.api()
    right, left = (page.get_by_role("region", name=name, exact=True) for name in ("Right (OD)", "Left (OS)"))
    right_form, left_form = (page.get_by_role("group", name=name) for name in ("Right (OD)", "Left (OS)"))

    def send(program, photographs, *ticked):
        page.goto(patient)
        page.get_by_label("Program").select_option("rop")
        page.get_by_label("Treated for ROP").first.check()  # which must not be sent for another program
        page.get_by_label("Program").select_option(program)
        for tray, path in zip((right, left), photographs, strict=True):
            tray.locator("[type=file]").set_input_files(path)
        for question in ticked:
            page.get_by_label(question).check()
        look(page, f"{program}-upload")
        page.get_by_role("button", name="Send for analysis").click()
        expect(page.get_by_role("status")).to_contain_text("Preliminary")

    def sign(program, findings):
        look(page, program)
        page.get_by_role("button", name="Sign as").click()
        expect(page.locator(".signed .finding")).to_have_text(findings)
        look(page, f"{program}-signed")

    with installation.serve():
        sign_in(installation, page)
        page.get_by_role("link", name="New screening").click()
        fill(page, {r"Record number\s*$": "7", "Name": "Invented Child", "Date of birth": "2026-01-05"})
        page.get_by_role("button", name="Add patient").click()
        page.get_by_label("Program").wait_for()
        patient = page.url

        send("pediatric-cataract", [real("lens-photos")[n] for n in (13, 5)])
        right.get_by_role("button", name="Move the circle").click()
        circle = right.locator(".region circle").first
        box, before = circle.bounding_box(), float(circle.get_attribute("cx"))
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2 + 10, box["y"] + box["height"] / 2)
        page.mouse.up()
        page.keyboard.press("ArrowUp")
        placed = circle.get_attribute("cx")
        assert float(placed) > before
        look(page, "moving")
        right.get_by_role("button", name="Analyse again").click()
        expect(right.get_by_text("Circle placed by a person")).to_be_visible()
        expect(page.get_by_role("status")).to_contain_text("Preliminary")
        expect(circle).to_have_attribute("cx", placed)
        expect(right_form.get_by_label("Dense", exact=True)).to_be_hidden()
        for form in (right_form, left_form):
            form.get_by_role("button", name="Adopt").click()
        expect(page.locator("#proposal")).to_contain_text("pediatric ophthalmologist")
        sign("pediatric-cataract", [re.compile("Cataract, .*dense, central"), "No cataract seen"])

        send("cornea", [real("cornea")[85], real("cornea", label="normal")[0]], "An eye hurts")
        for form, pain in ((right_form, "Yes"), (left_form, "No")):
            form.get_by_role("button", name="Adopt").click()
            form.get_by_label(pain, exact=True).first.check()
        sign("cornea", ["Abnormal cornea, keratitis", "Normal cornea"])

        send("fundus-cataract", [real("cataract-severity", score="7.0")[0], real("adult-fundus")[0]])
        for form in (right_form, left_form):
            form.get_by_role("button", name="Adopt").click()
        right_form.locator("summary").click()
        right_form.get_by_label("Best-corrected acuity").fill("6/60")
        sign("fundus-cataract", ["Cataract, moderate to severe", "No cataract seen"])

        send("plus", [real("infant-plus", label="plus")[0], DATA / "phone-fundus/0004.jpg"])
        with page.expect_response(re.compile("/enhanced")):
            left.get_by_label("Enhanced").check()
        right_form.get_by_role("button", name="Adopt").click()
        for form, options in ((right_form, ("II", "3")), (left_form, ("II", "0", "None"))):
            for option in options:
                form.get_by_label(option, exact=True).first.check()
        sign("plus", ["Plus disease", "No plus disease"])


def test_sending_outlasts_a_dropped_connection_and_an_ended_sign_in(installation, page):
    api = installation.api()
    twin = {"program": "rop", "patient_id": "8", "patient_name": "Invented Twin", "birth_date": "2026-01-05"}
    contents = {
        "a.jpg": taken_at("2026:03:01 09:30:00"),
        "b.png": blank(1),
        "c.png": blank(2),
        "d.png": blank(3),
    }
    contents |= {
        "e.dcm": dicom(PATCHES, Laterality="L"),
        "more.zip": zipped({"OD.png": blank(4), "1.png": blank(5), "2.png": blank(6)}),
    }
    files = [
        {"name": name, "mimeType": "image/jpeg", "buffer": content} for name, content in contents.items()
    ]
    unsorted, right, left = (
        page.get_by_role("region", name=name, exact=True) for name in ("Both eyes", "Right (OD)", "Left (OS)")
    )
    with installation.serve():
        sign_in(installation, page)
        api.post("/api/v1/screenings", data=twin, files=multipart(right=[blank(9)]))
        page.get_by_role("link", name="New screening").click()
        fill(page, {r"Record number\s*$": "7", "Name": "Invented Child", "Date of birth": "2026-01-05"})
        page.get_by_role("button", name="Add patient").click()
        expect(page.get_by_text("as a twin would")).to_be_visible()

        page.wait_for_load_state()
        page.context.set_offline(True)
        unsorted.locator("[type=file]").set_input_files(files)
        expect(page.get_by_text("sending carries on by itself")).to_be_visible()
        page.context.clear_cookies()
        page.context.set_offline(False)
        with page.context.expect_page() as opened:
            page.get_by_role("link", name="Sign in again").click()
        look(page, "sign-in-ended")
        fill(opened.value, {"E-mail": "c@north.example", "Password": PASSWORD})
        opened.value.keyboard.press("Enter")
        expect(left.locator("li")).to_contain_text("e.dcm")
        expect(unsorted.get_by_text("3 photographs")).to_be_visible()
        expect(page.get_by_label("Photographed")).to_have_value("2026-03-01T09:30")
        for name in ("a.jpg", "b.png"):
            unsorted.get_by_label(name).check()
        page.keyboard.press("r")
        expect(right.locator("li")).to_have_count(2)
        look(page, "upload-sorted")

        def lose_the_reply(route):
            route.fetch()
            route.abort()

        page.route("**/screenings", lose_the_reply, times=1)
        page.get_by_role("button", name="Send for analysis").click()
        expect(page.get_by_role("status")).to_contain_text("Needs a side")
        look(page, "many-without-a-side")
        page.get_by_role("button", name="To the left eye").first.click()
        expect(page.get_by_role("status")).to_contain_text("Preliminary")
        page.get_by_role("button", name="Add the retakes").click()
        page.get_by_role("region", name="Add to Right").locator("[type=file]").set_input_files(
            files[0] | {"name": "retake.jpg"}
        )
        look(page, "retakes")
        page.get_by_role("button", name="Add and analyse again").click()
        expect(page.locator(".retakes")).to_contain_text("retake.jpg")
        (screening,) = api.get("/api/v1/screenings", params={"patient_id": "7"}).json()["items"]
        assert [len(case["images"]) for case in screening["cases"]] == [4, 5]

        page.get_by_role("link", name="7", exact=True).click()
        page.get_by_text("Correct or merge").click()
        fill(page, {"Name": "Invented Infant", "Reason for the correction": "Misspelt"})
        page.get_by_role("button", name="Save the correction").click()
        page.get_by_text("Correct or merge").click()
        expect(page.get_by_text("It was record 7, Invented Child")).to_be_visible()
        look(page, "record")
