"""The limits on one file, and the error for a file that cannot be read."""

from dataclasses import dataclass
from typing import IO, Any

MIB = 1 << 20
DAMAGED = "The file is cut short or damaged."


class UnreadableError(Exception):
    """The file cannot be read. The message names the cause, for the person who sent it."""


@dataclass(frozen=True)
class FileLimits:
    max_bytes: int = 100 * MIB
    max_megapixels: int = 210
    max_frames: int = 200

    def check_size(self, size: int) -> None:
        if size == 0:
            raise UnreadableError("The file is empty.")
        if size > self.max_bytes:
            raise UnreadableError(f"The file is larger than the limit of {self.max_bytes / MIB:g} MiB.")

    def check_picture(self, width: int, height: int) -> None:
        if width * height > self.max_megapixels * 1_000_000:
            raise UnreadableError(
                f"The picture is {width} x {height} pixels, "
                f"past the limit of {self.max_megapixels} megapixels."
            )

    def check_frames(self, count: int) -> None:
        if count > self.max_frames:
            raise UnreadableError(f"The file holds more than the limit of {self.max_frames} pictures.")


class Rationed:
    """A file that ends a parser's work with `error` once it has read too often or too much."""

    def __init__(self, file: IO[bytes], error: Exception, *, reads: float, size: float) -> None:
        self._file, self._error, self.reads, self.size = file, error, reads, size

    def read(self, size: int = -1) -> bytes:
        if self.reads < 1 or size > self.size:
            raise self._error
        self.reads, self.size = self.reads - 1, self.size - max(size, 0)
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)
