"""A text file that holds whole lines at every moment."""

import os
import sys
import time
from contextlib import suppress
from io import FileIO
from pathlib import Path

from roomtrack.errors import RoomtrackError

STANDARD_OUTPUT = Path("-")
FLUSH_S = 0.01
"""Shorter than a camera's frame, so that a reader of a live run is never kept waiting, while a replay is batched."""


class LineFile:
    def __init__(self, path: Path, append: bool = False) -> None:
        self._name = "standard output" if path == STANDARD_OUTPUT else str(path)
        self._lines: list[str] = []
        self._flushed_at = 0.0
        try:
            piped = path == STANDARD_OUTPUT
            self._file = FileIO(sys.stdout.fileno() if piped else path, "a" if append else "w", closefd=not piped)
        except OSError as error:
            raise self._failure(error) from error

    def write(self, lines: list[str]) -> None:
        """Add `lines`, each with its line break. Call it for every frame, with none, to keep the file up to date."""
        self._lines += lines
        if self._lines and time.monotonic() - self._flushed_at >= FLUSH_S:
            self._flush()

    def close(self) -> None:
        with self._file:
            self._flush()

    def _flush(self) -> None:
        text, self._lines = "".join(self._lines).encode(), []
        self._flushed_at = time.monotonic()
        written = 0
        try:
            while written < len(text):
                written += os.write(self._file.fileno(), text[written:])
        except OSError as error:
            with suppress(OSError):
                if half_line := written - text.rfind(b"\n", 0, written) - 1:
                    self._file.truncate(self._file.tell() - half_line)
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> RoomtrackError:
        cause = "its reader closed the pipe" if isinstance(error, BrokenPipeError) else error.strerror
        return RoomtrackError(f"cannot write {self._name}: {cause}")
