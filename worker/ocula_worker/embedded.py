"""The default worker: a child of `ocula serve` that is woken through its standard input."""

import logging
import subprocess
import sys
import threading
import time
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from ocula_backend.core import heartbeats
from ocula_backend.core.site import Site

log = logging.getLogger(__name__)
NAME = "embedded"
LONGEST_PAUSE = 30


class EmbeddedWorker:
    """Starts the child and restarts it when it dies. It ends with us, since its input then closes."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._stopped = threading.Event()
        self._child = self._spawn()
        threading.Thread(target=self._supervise, daemon=True).start()

    def wake(self) -> None:
        _send(self._child, "")

    def stop(self) -> None:
        self._stopped.set()
        self._child.terminate()
        self._child.wait()

    def _spawn(self) -> subprocess.Popen[bytes]:
        with suppress(SQLAlchemyError):  # a stale heartbeat expires by itself
            heartbeats.forget(self._site, NAME)
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "ocula_worker.child"], stdin=subprocess.PIPE, bufsize=0
        )
        _send(child, self._site.settings.model_dump_json())
        return child

    def _supervise(self) -> None:
        pause = 0.25
        while True:
            started = time.monotonic()
            status = self._child.wait()
            pause = 0.5 if time.monotonic() - started > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
            if self._stopped.wait(pause):
                return
            log.error("The worker ended with status %d, and is started again", status)
            self._child = self._spawn()


def _send(child: subprocess.Popen[bytes], line: str) -> None:
    assert child.stdin
    with suppress(BrokenPipeError):  # it is dead, and its successor sweeps as it starts
        child.stdin.write(f"{line}\n".encode())
