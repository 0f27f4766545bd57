"""Connections, transactions and the base of every table."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    Connection,
    DateTime,
    Dialect,
    MetaData,
    QueuePool,
    String,
    TypeDecorator,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

from ocula_backend.core import clock


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite forgets time zones, so everything is stored as UTC."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.astimezone(UTC) if value else None

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC) if value else None


def new_id() -> str:
    return uuid.uuid4().hex


Id = Annotated[str, mapped_column(String(32), primary_key=True, default=new_id)]
CreatedAt = Annotated[datetime, mapped_column(UtcDateTime, default=lambda: clock.now())]


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {datetime: UtcDateTime, dict[str, Any]: JSON, list[str]: JSON}


class Immutable:
    """Marks a table whose rows are written once."""


@event.listens_for(Immutable, "before_update", propagate=True)
def _refuse_update(mapper: object, connection: object, row: Immutable) -> None:
    raise RuntimeError(f"A stored {type(row).__name__} never changes.")


class Database:
    def __init__(self, url: str) -> None:
        self.nudge: Callable[[], None] = lambda: None  # whoever runs the workers sets this
        parsed = make_url(url)
        if parsed.drivername in ("postgres", "postgresql"):
            parsed = parsed.set(drivername="postgresql+psycopg")
        sqlite = parsed.get_backend_name() == "sqlite"
        # Parameters are patient data, so they stay out of error messages and therefore out of logs.
        self.engine = create_engine(
            parsed, hide_parameters=True, pool_pre_ping=not sqlite, poolclass=QueuePool, max_overflow=40
        )
        self._writer = self.engine.execution_options(ocula_writes=True)
        if sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One use case. Workers hear of its jobs only after the commit."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session
        if session.info.get("enqueued"):
            self.nudge()


def _configure_sqlite(connection: Any, record: object) -> None:
    connection.isolation_level = None  # `_begin_sqlite` begins instead of the driver
    for pragma in ("busy_timeout = 30000", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A reader that later writes fails at once when another writer got in between, whatever the timeout.
    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if connection.get_execution_options().get("ocula_writes") else "BEGIN"
    )
