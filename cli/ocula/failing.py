"""End a command with a message instead of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


@contextmanager
def explaining(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        fail(str(error))
