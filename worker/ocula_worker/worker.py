"""Load the models, then run whatever is due."""

import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from ocula_backend.core import heartbeats, jobs
from ocula_backend.core.site import Site
from ocula_backend.workflows.analyse import AnalysisLane
from ocula_models.programs import PROGRAMS
from ocula_models.runtime.cascade import load_cascade
from ocula_models.runtime.shelf import Shelf

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, site: Site, name: str) -> None:
        self._site, self._name = site, name
        settings = site.settings
        self._shelf = Shelf(partial(load_cascade, engine=settings.engine, limits=settings.file_limits))
        self._lane = AnalysisLane(site, self._shelf).handlers
        self._one_job_at_a_time = threading.Lock()
        self._progressed_at = time.monotonic()

    def start(self) -> None:
        """The sweep finds every job sooner or later; a nudge to `drain` only makes it sooner."""
        lease = self._site.settings.lease_seconds
        threading.Thread(target=_forever, args=(self.drain, lease / 10), daemon=True).start()
        threading.Thread(target=self._get_ready, daemon=True).start()

    def _get_ready(self) -> None:
        """A job does not wait for the other programs' models, but the worker is ready only with them all."""
        with ThreadPoolExecutor(2) as pool:  # an export holds PyTorch in memory
            loaded = list(pool.map(self._shelf.get, PROGRAMS))
        if not any(loaded):
            log.error("The worker cannot start: no program has a model")
            os._exit(1)
        log.info("Worker %s is ready", self._name)
        _forever(self._beat, self._site.settings.lease_seconds / 4)

    def drain(self) -> None:
        with self._one_job_at_a_time:
            try:
                while jobs.run_next(self._site, self._lane):
                    self._progressed_at = time.monotonic()
            except SQLAlchemyError:
                log.exception("The database could not be reached; the jobs wait in it")
            self._progressed_at = time.monotonic()

    def _beat(self) -> None:
        if time.monotonic() - self._progressed_at > jobs.MAX_LEASES * self._site.settings.lease_seconds:
            log.error("A job hangs. A thread cannot be stopped, so the worker ends, to be started again")
            os._exit(1)
        with suppress(SQLAlchemyError):  # `drain` reports it
            heartbeats.beat(self._site, self._name)


def _forever(step: Callable[[], None], seconds: float) -> None:
    while True:
        step()
        time.sleep(seconds)
