"""The tables as the code declares them. To draft a revision from a change to them:

python -m ocula_migrations.schema 0002 "Add the register"
"""

import sys
from importlib import import_module
from typing import Literal

from alembic import command

from ocula_backend.core.database import Database, Table, UtcDateTime
from ocula_migrations import configure, upgrade

for module in ("core.audit", "core.heartbeats", "core.jobs", "screenings.tables", "reports.tables"):
    import_module(f"ocula_backend.{module}")

METADATA = Table.metadata


def render_type(kind: str, item: object, context: object) -> str | Literal[False]:
    """A revision must not import the application, whose types may change."""
    return "sa.DateTime(timezone=True)" if isinstance(item, UtcDateTime) else False


if __name__ == "__main__":
    database = Database("sqlite://")
    upgrade(database)
    with database.write() as session:
        command.revision(configure(session.connection()), sys.argv[2], autogenerate=True, rev_id=sys.argv[1])
