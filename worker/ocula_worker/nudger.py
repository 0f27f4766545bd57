"""Tell workers that there is work, without ever holding up the request that made it."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)


class Nudger:
    def __init__(self, send: Callable[[], object]) -> None:
        self._send = send
        self._due = threading.Semaphore(0)
        threading.Thread(target=self._run, daemon=True).start()

    def __call__(self) -> None:
        self._due.release()

    def _run(self) -> None:
        while self._due.acquire():
            try:
                self._send()
            except Exception as error:
                log.warning(
                    "Workers could not be woken (%s); their sweep will find the work", type(error).__name__
                )
                while self._due.acquire(blocking=False):  # the sweep finds these too
                    pass
