"""The embedded worker's process. Its input is one line of settings, then a line for each nudge."""

import os
import signal
import sys

from ocula_backend.core.logs import configure_logging
from ocula_backend.core.settings import Settings
from ocula_backend.core.site import open_site
from ocula_worker.embedded import NAME
from ocula_worker.nudger import Nudger
from ocula_worker.worker import Worker


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends us
    configure_logging()
    worker = Worker(open_site(Settings.model_validate_json(sys.stdin.buffer.readline())), NAME)
    worker.start()
    nudge = Nudger(worker.drain)  # on another thread, so that the end of the input is seen at once
    for _ in sys.stdin.buffer:
        nudge()
    os._exit(0)  # at once: an unfinished job is still in its row


if __name__ == "__main__":
    main()
