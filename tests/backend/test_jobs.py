import logging
from contextlib import suppress
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from ocula_backend.core import jobs
from ocula_backend.core.errors import ConflictError
from ocula_backend.core.logs import WithoutMessages
from ocula_backend.screenings.tables import Analysis
from ocula_migrations import upgrade
from ocula_migrations.schema import METADATA
from tests.support.pictures import blank


def analysed_revisions(clinic):
    with clinic.site.db.read() as session:
        return list(session.scalars(select(Analysis.revision)))


def interrupted(clinic, interruption):
    """The lane, with something happening after a job's slow work and before its commit."""

    def run(job):
        commit = clinic.lane["analyse"].run(job)
        interruption()
        return commit

    return {"analyse": replace(clinic.lane["analyse"], run=run)}


def test_a_worker_that_lost_its_lease_stores_nothing(advance, clinic):
    clinic.post(right=[blank()])

    def another_worker_takes_over():
        assert not jobs.run_next(clinic.site, clinic.lane)
        advance(seconds=21)
        assert jobs.run_next(clinic.site, clinic.lane)

    jobs.run_next(clinic.site, interrupted(clinic, another_worker_takes_over))
    assert analysed_revisions(clinic) == [1]


def test_an_analysis_of_photographs_that_changed_meanwhile_is_dropped(clinic):
    screening = clinic.post(right=[blank()], images=[("x.jpg", blank(1))]).json()
    jobs.run_next(clinic.site, interrupted(clinic, lambda: clinic.move(screening, "x.jpg", "right")))
    clinic.work()
    assert analysed_revisions(clinic) == [2]


@pytest.mark.parametrize("fault", [RuntimeError, KeyboardInterrupt], ids=["error", "death"])
def test_a_case_that_keeps_breaking_the_worker_fails_and_reaches_a_person(advance, clinic, fault, caplog):
    screening = clinic.post(right=[("Asha.jpg", blank())]).json()
    caplog.handler.setFormatter(WithoutMessages())

    def crash():
        raise fault(screening["photographs"][0]["name"])

    for _ in range(jobs.MAX_ATTEMPTS + 1):
        assert clinic.get(screening)["status"] == "analysing"
        with suppress(KeyboardInterrupt), caplog.at_level(logging.ERROR):
            jobs.run_next(clinic.site, interrupted(clinic, crash))
        advance(seconds=21)
    screening = clinic.get(screening)
    assert [(case["status"], case["finding"], case["needs_expert"]) for case in screening["cases"]] == [
        ("failed", None, True)
    ]
    assert ("RuntimeError" in caplog.text, "Asha" in caplog.text) == (fault is RuntimeError, False)
    assert clinic.sign(screening).json()["status"] == "final"


def test_workers_are_nudged_only_once_the_job_can_be_seen(clinic):
    seen = []
    clinic.site.db.nudge = lambda: seen.append(jobs.run_next(clinic.site, clinic.lane))
    clinic.post(right=[b"refused"])
    clinic.post(right=[blank()])
    assert seen == [True]


def test_the_migrations_build_the_schema_that_the_code_declares(site):
    upgrade(site.db)
    with site.db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), METADATA) == []


def test_a_database_from_a_newer_release_is_refused(site):
    with site.db.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(ConflictError, match="newer release"):
        upgrade(site.db)
