"""The cluster's worker: Celery on Redis, with one task that carries no data."""

import os
import socket

from celery import Celery

from ocula_backend.core import heartbeats
from ocula_backend.core.settings import Settings
from ocula_backend.core.site import Site

TASK = "ocula.drain"
BROKER_TIMEOUT = 3


def make_app(settings: Settings) -> Celery:
    app = Celery("ocula", broker=settings.broker_url)
    app.conf.update(
        task_default_queue="ocula",
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": BROKER_TIMEOUT, "socket_timeout": BROKER_TIMEOUT},
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=1,
    )
    return app


def send_nudge(app: Celery) -> None:
    app.send_task(TASK)


def run_worker(site: Site) -> None:
    from ocula_worker.worker import Worker  # the web process imports this module too, and loads no models

    name = f"{socket.gethostname()}:{os.getpid()}"
    # Models load on their own thread and nothing forks, so no timeout or CUDA context is at stake.
    worker = Worker(site, name)
    app = make_app(site.settings)

    def drain() -> None:
        worker.drain()

    app.task(name=TASK)(drain)
    worker.start()
    try:
        app.worker_main(
            [
                "--quiet",
                "worker",
                "--pool=solo",
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
            ]
        )
    finally:
        heartbeats.forget(site, name)
