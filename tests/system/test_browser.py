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
from tests.support.pictures import DATA, blank, drawn, real
from tests.support.processes import require

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTHS = {"phone": 390, "desktop": 1280}
PASSWORD = "a long enough password"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=require("chromium"), args=QUIET).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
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
            page.get_by_role("region", name=name) for name in ("Both eyes", "Right (OD)", "Left (OS)")
        )
        unsorted.locator("input").set_input_files(visit(cascade))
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
        link = installation.run(
            "users", "add", "c@north.example", "--name", "C", "--hospital", "North", "--role", "clinician"
        )
        page.goto(link.stdout.strip())
        look(page, "invitation")
        fill(page, {"Password": PASSWORD})
        page.keyboard.press("Enter")
        page.get_by_role("heading", name="Worklist").wait_for()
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
