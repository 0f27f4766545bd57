"""The file store: originals and what workers make from them."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import IO

from obstore.exceptions import BaseError
from obstore.store import LocalStore, from_url

from ocula_backend.core.errors import UnavailableError


class Storage:
    def __init__(self, location: str | Path) -> None:
        self._store = LocalStore(location) if isinstance(location, Path) else from_url(location)
        self._folder = Path(self._store.prefix or "/") if isinstance(self._store, LocalStore) else None
        if self._folder:
            self._folder.chmod(0o700)
        self._writers = ThreadPoolExecutor(4, "storage")

    def put(self, files: Mapping[str, IO[bytes] | bytes]) -> None:
        """Returns once every file would survive a power cut."""
        try:
            writes = [self._writers.submit(self._put, key, content) for key, content in files.items()]
            for error in [
                write.exception() for write in writes
            ]:  # all end before the caller closes its files
                if error:
                    raise error
            if self._folder and os.name == "posix":
                for folder in {folder for key in files for folder in Path(key).parents}:
                    _sync(self._folder / folder)
        except (OSError, BaseError) as error:
            raise UnavailableError(
                "The file store is full or cannot be written. Nothing was kept; try again."
            ) from error

    def open(self, key: str) -> IO[bytes]:
        return (self._folder / key).open("rb") if self._folder else io.BytesIO(self._store.get(key).bytes())

    def stream(self, key: str) -> Iterator[memoryview]:
        return map(memoryview, self._store.get(key).stream(min_chunk_size=1 << 20))

    def discard(self, keys: Sequence[str]) -> None:
        """For files that no row came to name. One that stays behind wastes space and does no other harm."""
        for key in keys:
            with suppress(OSError, BaseError):
                self._store.delete(key)

    def _put(self, key: str, content: IO[bytes] | bytes) -> None:
        if not isinstance(content, bytes):
            content.seek(0)
        self._store.put(key, content, max_concurrency=1)
        if self._folder:
            _sync(self._folder / key)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
