"""The database's schema, as Alembic revisions."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text

from ocula_backend.core.database import Database
from ocula_backend.core.errors import ConflictError

LOCK = 0x0C01A  # any number that only Ocula's migrations use


def configure(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def upgrade(db: Database) -> None:
    """In one transaction and under a lock, so that processes may start together."""
    with db.write() as session:
        connection = session.connection()
        if connection.dialect.name == "postgresql":
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": LOCK})
        config = configure(connection)
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        if (stored := MigrationContext.configure(connection).get_current_revision()) not in {None, *known}:
            raise ConflictError(
                f"The database is from a newer release of Ocula (schema {stored}). Upgrade Ocula."
            )
        command.upgrade(config, "head")
