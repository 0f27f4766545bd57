"""Logging that keeps patient data out."""

import logging
import traceback
from typing import Any


class WithoutMessages(logging.Formatter):
    """Prints an exception's type and place only, since its message may quote a file name or a row."""

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None  # another handler may have left the full text there
        return super().format(record)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        lines, error = [], ei[1]
        while error is not None:
            lines += [
                *traceback.format_tb(error.__traceback__),
                f"{type(error).__module__}.{type(error).__qualname__}\n",
            ]
            error = error.__cause__
        return "".join(lines).rstrip()


def configure_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(WithoutMessages("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("ocula_worker").setLevel(logging.INFO)
