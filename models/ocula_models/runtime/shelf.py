"""A worker's cascades. Each is loaded when it is first needed, so that one that cannot be stops no other."""

import logging
import threading
import time
from collections.abc import Callable

from ocula_models.programs import PROGRAMS
from ocula_models.programs.program import Program
from ocula_models.runtime.backbones import BundleError
from ocula_models.runtime.cascade import Cascade

log = logging.getLogger(__name__)
RETRY_SECONDS = 60  # a download that fails takes a while to do so, and holds up the queue meanwhile


class Shelf:
    def __init__(self, load: Callable[[Program], Cascade]) -> None:
        self._load = load
        self._locks = {name: threading.Lock() for name in PROGRAMS}
        self._loaded: dict[str, Cascade] = {}
        self._failed_at: dict[str, float] = {}

    def get(self, name: str) -> Cascade | None:
        """None if its model cannot be loaded now; the log says why."""
        with self._locks[name]:
            resting = name in self._failed_at and time.monotonic() - self._failed_at[name] < RETRY_SECONDS
            if name not in self._loaded and not resting:
                try:
                    self._loaded[name] = self._load(PROGRAMS[name])
                except (BundleError, OSError, RuntimeError) as error:  # the last is an engine's
                    log.error("The program %s has no model: %s", name, error)
                    self._failed_at[name] = time.monotonic()
            return self._loaded.get(name)
