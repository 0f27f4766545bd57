"""All background work. A job's state is its row; a queue message only says "look now"."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Index, and_, delete, select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Mapped, Session, mapped_column

from ocula_backend.core import clock
from ocula_backend.core.database import Table, new_id
from ocula_backend.core.site import Site

log = logging.getLogger(__name__)
MAX_ATTEMPTS = 3
MAX_LEASES = 30  # after so many, a job that still runs is taken to hang

Commit = Callable[[Session], None]


class Job(Table):
    """Deleted by the transaction that stores its outcome."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "kind", "run_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    subject: Mapped[str] = mapped_column(index=True)
    key: Mapped[str] = mapped_column(unique=True)
    priority: Mapped[int] = mapped_column(default=0)
    run_at: Mapped[datetime]  # while the job is leased, when the lease ends
    attempts: Mapped[int] = mapped_column(default=0)
    lease: Mapped[str | None]


@dataclass(frozen=True)
class Handler:
    """`run` does the slow work outside any transaction. Both return what is to be stored."""

    run: Callable[[Job], Commit]
    give_up: Callable[[Job], Commit]


def enqueue(
    session: Session, *, kind: str, subject: str, key: str, priority: int = 0, delay: timedelta = timedelta()
) -> None:
    session.add(Job(kind=kind, subject=subject, key=key, priority=priority, run_at=clock.now() + delay))
    if not delay:
        session.info["enqueued"] = True


def run_next(site: Site, lane: Mapping[str, Handler]) -> bool:
    """Claim and run one due job of the lane's kinds. False if there is none."""
    if (job := _claim(site, list(lane))) is None:
        return False
    handler = lane[job.kind]
    try:
        with _renewing(site, job):
            commit = handler.run(job) if job.attempts <= MAX_ATTEMPTS else handler.give_up(job)
        with site.db.write() as session:
            if session.scalar(delete(Job).where(_still_leased(job)).returning(Job.id)):
                commit(session)
    except Exception:
        log.exception("Job %s failed at attempt %d", job.key, job.attempts)
        _postpone(site, job, leases=min(job.attempts, MAX_LEASES) / 10)
    return True


def _claim(site: Site, kinds: list[str]) -> Job | None:
    due = and_(Job.kind.in_(kinds), Job.run_at <= clock.now())
    first = select(Job.id).where(due).order_by(Job.priority.desc(), Job.id).limit(1)
    with site.db.read() as session:  # an idle sweep takes no write lock
        if session.scalar(first) is None:
            return None
    with site.db.write() as session:
        return session.scalar(
            update(Job)
            .where(due, Job.id == first.with_for_update(skip_locked=True).scalar_subquery())
            .values(lease=new_id(), attempts=Job.attempts + 1, run_at=_after(site, leases=1))
            .returning(Job)
            .execution_options(synchronize_session=False)
        )


@contextmanager
def _renewing(site: Site, job: Job) -> Iterator[None]:
    """A short lease that is renewed frees a dead worker's job soon, yet lets a large one finish."""
    done = threading.Event()

    def renew() -> None:
        for _ in range(4 * MAX_LEASES):
            if done.wait(site.settings.lease_seconds / 4):
                return
            try:
                _postpone(site, job, leases=1)
            except SQLAlchemyError:
                log.warning("The lease of job %s could not be renewed", job.key)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _postpone(site: Site, job: Job, *, leases: float) -> None:
    with site.db.write() as session:
        session.execute(update(Job).where(_still_leased(job)).values(run_at=_after(site, leases=leases)))


def _still_leased(job: Job) -> ColumnElement[bool]:
    return and_(Job.id == job.id, Job.lease == job.lease)


def _after(site: Site, *, leases: float) -> datetime:
    return clock.now() + timedelta(seconds=leases * site.settings.lease_seconds)
