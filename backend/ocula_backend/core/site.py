"""One installation: its settings, database and file store."""

from dataclasses import dataclass
from pathlib import Path

from ocula_backend.core.database import Database
from ocula_backend.core.settings import Settings
from ocula_backend.core.storage import Storage


@dataclass(frozen=True)
class Site:
    settings: Settings
    db: Database
    storage: Storage
    drawn: frozenset[str] = frozenset()  # SHA-256 of the demo's drawn pictures; empty anywhere else


def open_site(settings: Settings, *, drawn: frozenset[str] = frozenset()) -> Site:
    database_url = settings.database_url
    if database_url is None:
        file = _private(settings.data_dir) / "ocula.sqlite3"
        if not file.exists():  # closing a live database's file would drop this process's locks on it
            file.touch(0o600)
        database_url = f"sqlite:///{file}"
    storage = Storage(settings.storage_url or _private(_private(settings.data_dir) / "files"))
    return Site(settings, Database(database_url), storage, drawn)


def _private(folder: Path) -> Path:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder
