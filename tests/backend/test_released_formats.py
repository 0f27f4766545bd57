"""What earlier releases stored, as they wrote it, must open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from ocula_backend.core.settings import Settings
from ocula_backend.core.site import open_site
from ocula_migrations import upgrade
from ocula_models.programs.rop import ROP
from ocula_models.runtime.bundle import load_bundle
from ocula_models.runtime.cascade import load_cascade
from tests.support.clinic import Clinic
from tests.support.pictures import drawn, examine

RELEASED = Path(__file__).parents[1] / "released"


def still_says(now, then):
    """Keys may have been added; none may have gone or changed."""
    if isinstance(then, dict):
        return all(key in now and still_says(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(still_says, now, then))
    return now == then


def test_a_database_at_revision_0001_gives_the_screening_that_it_gave(tmp_path, shelf):
    with closing(sqlite3.connect(tmp_path / "ocula.sqlite3")) as database:
        database.executescript((RELEASED / "database-0001.sql").read_text())
    site = open_site(Settings(data_dir=tmp_path))
    upgrade(site.db)
    then = json.loads((RELEASED / "database-0001.json").read_text())
    clinic = Clinic(site, shelf)
    now = clinic.get(then)
    assert still_says(now, then)
    assert now["photographs"][0]["region"]["radius"] == pytest.approx(
        then["photographs"][0]["heat_map"][2] / 2
    )
    assert "ROP, severe" in clinic.browser("clinician").get(f"/screenings/{then['id']}").text
    site.db.engine.dispose()


def test_a_bundle_in_format_1_keeps_its_id_and_its_answers(tmp_path):
    shutil.copy(RELEASED / "bundle-format-1.json", tmp_path / "manifest.json")
    shutil.copy(load_bundle(ROP).folder / "encoder.safetensors", tmp_path)
    cascade = load_cascade(ROP, folder=tmp_path)
    then = json.loads((RELEASED / "database-0001.json").read_text())["cases"][0]
    now = cascade.assess(examine(cascade, drawn("ridge")[:2], drawn=True))
    assert cascade.bundle.id == then["model"]
    assert now.probabilities == pytest.approx(then["analysis"]["probabilities"], abs=0.02)
    assert now.measures == pytest.approx(then["analysis"]["measures"], abs=0.002)
