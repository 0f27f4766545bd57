"""Commands that run Ocula."""

from typing import Annotated

import typer

from ocula.failing import explaining, fail

Host = Annotated[str, typer.Option(help="Any address but loopback needs TLS.")]
Port = Annotated[int, typer.Option(min=0, max=65535)]


def serve(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Migrate and serve. Starts a worker unless OCULA_BROKER_URL is set."""
    from ocula.installation import migrated_site, remember_address, settings_or_fail
    from ocula.server import listen, run
    from ocula_backend.accounts.users import offer_setup

    settings = settings_or_fail()
    listener, address = listen(settings, host, port)
    site = migrated_site(settings)
    remember_address(settings, address)
    with site.db.write() as session:
        secret = offer_setup(session)
    typer.echo(
        f"Ocula is at {address}"
        + ("" if settings.database_url else f", with its data in {settings.data_dir}")
    )
    if secret:
        typer.echo(
            f"Create the first hospital and account with this one-time link:\n\n  {address}/setup/{secret}\n"
        )
    run(site, listener)


def demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve invented patients and drawn pictures, apart from your own data."""
    from ocula.demo.clinic import EMAIL, demo_settings, draw_samples, seed
    from ocula.installation import migrated_site, settings_or_fail
    from ocula.server import listen, run

    settings = demo_settings(settings_or_fail())
    listener, address = listen(settings, host, port)
    pictures = settings.data_dir / "drawn"
    site = migrated_site(settings, drawn=draw_samples(pictures))
    password = seed(site, pictures)
    typer.echo(f"The demo is at {address}\n\n  E-mail:   {EMAIL}\n  Password: {password}\n")
    typer.echo(f"To try an upload, use the drawn pictures in {pictures}")
    run(site, listener)


def worker() -> None:
    """Run a Celery worker on the broker in OCULA_BROKER_URL."""
    from ocula.installation import migrated_site, settings_or_fail
    from ocula_backend.core.logs import configure_logging
    from ocula_models.runtime.bundle import BundleError
    from ocula_worker.celery_app import run_worker

    settings = settings_or_fail()
    if not settings.broker_url:
        fail("OCULA_BROKER_URL is not set. Without a broker, `ocula serve` runs its own worker.")
    configure_logging()
    with explaining(BundleError):
        run_worker(migrated_site(settings))


def migrate() -> None:
    """Bring the database up to this release. Every other command does so too."""
    from ocula.installation import migrated_site

    migrated_site()
