import os
import uuid
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from hypothesis import settings

from ocula_backend.core import clock
from ocula_backend.core.settings import Settings
from ocula_backend.core.site import open_site
from ocula_migrations import upgrade
from ocula_models.programs import PROGRAMS
from ocula_models.runtime.cascade import load_cascade
from ocula_models.runtime.shelf import Shelf
from tests.support.clinic import Clinic
from tests.support.pictures import drawn_digests
from tests.support.processes import Installation, postgres_server

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# A developer's own settings must never point a test at real data.
for name in [name for name in os.environ if name.startswith("OCULA_") and not name.startswith("OCULA_TEST_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def shelf():
    return Shelf(load_cascade)


@pytest.fixture(scope="session")
def cascade(shelf):
    return shelf.get("rop")


@pytest.fixture(scope="session")
def exported(shelf):
    """So that no server under test waits for an export."""
    assert all(map(shelf.get, PROGRAMS))


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as address:
        yield address


@pytest.fixture
def postgres_url(postgres):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres}/{name}"


@pytest.fixture(params=["sqlite", "postgresql"])
def site(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgresql" else None
    site = open_site(Settings(data_dir=tmp_path / "data", database_url=url), drawn=drawn_digests())
    upgrade(site.db)
    yield site
    site.db.engine.dispose()


@pytest.fixture
def clinic(site, shelf):
    return Clinic(site, shelf)


@pytest.fixture
def installation(tmp_path, exported):
    return Installation(tmp_path)


@pytest.fixture
def advance(monkeypatch):
    """Stops the clock at noon on 1 March 2026, and gives a function that moves it on."""
    moment = [datetime(2026, 3, 1, 12, tzinfo=UTC)]
    monkeypatch.setattr(clock, "source", lambda: moment[0])

    def move_on(**amount):
        moment[0] += timedelta(**amount)

    return move_on
