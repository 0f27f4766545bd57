"""Which workers are alive with their models loaded."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from ocula_backend.core import clock
from ocula_backend.core.database import Table
from ocula_backend.core.site import Site


class Heartbeat(Table):
    __tablename__ = "heartbeats"

    worker: Mapped[str] = mapped_column(primary_key=True)
    alive_until: Mapped[datetime]


def beat(site: Site, worker: str) -> None:
    with site.db.write() as session:
        session.merge(
            Heartbeat(worker=worker, alive_until=clock.now() + timedelta(seconds=site.settings.lease_seconds))
        )


def forget(site: Site, worker: str) -> None:
    with site.db.write() as session:
        session.execute(
            delete(Heartbeat).where((Heartbeat.worker == worker) | (Heartbeat.alive_until < clock.now()))
        )


def any_worker_alive(session: Session) -> bool:
    return (
        session.scalar(select(Heartbeat.worker).where(Heartbeat.alive_until > clock.now()).limit(1))
        is not None
    )
