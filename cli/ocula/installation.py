"""Open the installation that the environment names."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import ArgumentError, OperationalError
from sqlalchemy.orm import Session

from ocula.failing import explaining, fail
from ocula_backend.core.errors import RefusalError
from ocula_backend.core.settings import Settings, load_settings
from ocula_backend.core.site import Site, open_site
from ocula_migrations import upgrade


def settings_or_fail() -> Settings:
    with explaining(RefusalError):
        return load_settings()


def migrated_site(settings: Settings | None = None, *, drawn: frozenset[str] = frozenset()) -> Site:
    with explaining(RefusalError, OSError, ArgumentError):
        try:
            site = open_site(settings or settings_or_fail(), drawn=drawn)
            upgrade(site.db)
        except OperationalError as error:
            fail(f"The database cannot be opened: {error.orig}")
    return site


def remember_address(settings: Settings, address: str) -> None:
    """For the links that other commands print."""
    if not settings.public_url:
        settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        (settings.data_dir / "address").write_text(address)


def served_address() -> str:
    settings = settings_or_fail()
    last = settings.data_dir / "address"
    return (settings.public_url or (last.read_text() if last.exists() else "http://127.0.0.1:8000")).rstrip(
        "/"
    )


@contextmanager
def transaction() -> Iterator[Session]:
    with explaining(RefusalError), migrated_site().db.write() as session:
        yield session
