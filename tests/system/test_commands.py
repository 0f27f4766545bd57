import json
import subprocess
import sys

import numpy as np
import pytest

from tests.support.files import dicom, zipped
from tests.support.pictures import PATCHES, blank, drawn, needs_photographs, real

# Any attempt to reach a host is printed, and any import of PyTorch is an error.
WATCHED = """
import sys
OUTBOUND = ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(lambda event, args: event in OUTBOUND and print(event, args, file=sys.stderr))
from ocula.main import app
try:
    app()
finally:
    assert "torch" not in sys.modules and sys.modules["openvino_telemetry"] is None
"""


def screen(installation, *arguments):
    return json.loads(installation.run("screen", "--program", "rop", "--json", *arguments).stdout)


@needs_photographs
def test_a_folder_is_one_visit_and_nothing_is_stored(installation, tmp_path):
    diseased, normal = (real("infant-fundus", label=label)[1].read_bytes() for label in ("rop", "normal"))
    contents = {
        "OS/1.jpg": normal,
        "OD/1.jpg": diseased,
        "OD/cut.jpg": diseased[:5000],
        "3.jpg": normal,
        "OD/Thumbs.db": b"x",
    }
    for name, content in contents.items():
        (tmp_path / "visit" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "visit" / name).write_bytes(content)
    result = screen(installation, tmp_path / "visit")
    assert list(result) == ["program", "model", "cases", "unassigned", "rejected"]
    assert [(case["eye"], case["finding"]) for case in result["cases"]] == [
        ("right", "rop"),
        ("left", "normal"),
    ]
    assert (result["unassigned"], [each["name"] for each in result["rejected"]]) == (
        [{"name": "3.jpg"}],
        ["cut.jpg"],
    )
    assert not (tmp_path / "data").exists()


def test_an_archive_of_dicom_is_sorted_by_its_tags_and_two_patients_are_pointed_out(installation, tmp_path):
    contents = {
        "1": dicom(np.stack([PATCHES] * 2), Laterality="R", PatientID="1"),
        "2": dicom(PATCHES, Laterality="L", PatientID="2"),
    }
    (tmp_path / "visit.zip").write_bytes(zipped(contents))
    right, left = screen(installation, tmp_path / "visit.zip")["cases"]
    assert [[each["name"] for each in case["images"]] for case in (right, left)] == [
        ["1 (frame 1)", "1 (frame 2)"],
        ["2"],
    ]
    assert "more than one patient" in left["reasons"][0]


def test_each_makes_every_file_a_case_in_the_order_given(installation, tmp_path):
    contents = {"z_left.jpg": blank(), "notes.jpg": b"words", "a.jpg": drawn("ridge")[1]}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    cases = screen(installation, "--each", "--cropped", *(tmp_path / name for name in contents))["cases"]
    assert [(case["images"][0]["name"], case["eye"], case["status"]) for case in cases] == [
        ("z_left.jpg", "left", "ungradable"),
        ("notes.jpg", None, "ungradable"),
        ("a.jpg", None, "assessed"),
    ]
    assert cases[2]["images"][0]["roi"] == [0, 0, 960, 720]


def test_screening_calls_no_host_and_needs_no_pytorch(installation, tmp_path):
    (tmp_path / "OD.jpg").write_bytes(drawn("ridge")[1])
    environment = {name: value for name, value in installation.environment.items() if name != "CI"} | {
        "OCULA_ENGINE": "openvino"
    }
    command = [sys.executable, "-c", WATCHED, "screen", "--program", "rop", tmp_path / "OD.jpg"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Left (OS): not imaged" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("screen --program glaucoma .", "Choose from: rop"),
        ("screen --program rop --model docs README.md", "not a model bundle"),
        ("tokens add --hospital Nowhere", "no hospital named"),
        ("worker", "OCULA_BROKER_URL"),
        ("serve --host 0.0.0.0", "OCULA_TLS_CERTIFICATE"),
    ],
)
def test_a_mistake_gets_its_cause_and_no_traceback(installation, arguments, cause):
    done = installation.run(*arguments.split(), check=False)
    assert (done.returncode, done.stdout, cause in done.stderr, "Traceback" in done.stderr) == (
        1,
        "",
        True,
        False,
    )


def test_roles_are_given_and_taken_one_hospital_at_a_time(installation):
    for name in ("North", "South"):
        installation.run("hospitals", "add", name)
    person = ("users", "add", "a@north.example", "--name", "A", "--role", "Expert", "--hospital")
    assert "/invitation/" in installation.run(*person, "North").stdout
    installation.run("tokens", "add", "--hospital", "North", "--user", "a@north.example")
    installation.run(*person, "South")
    installation.run("users", "remove", "a@north.example", "--hospital", "South")
    assert "a@north.example" in installation.run("tokens", "list", "--hospital", "North").stdout
    assert (
        "no role"
        in installation.run(
            "tokens", "add", "--hospital", "South", "--user", "a@north.example", check=False
        ).stderr
    )
