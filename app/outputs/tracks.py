"""--tracks: MOTChallenge rows."""

from contextlib import suppress
from pathlib import Path

from roomtrack.config import Config
from roomtrack.config.atomic import write_atomically
from roomtrack.drivers.frame import Frame
from roomtrack.errors import RoomtrackError
from roomtrack.model import Result
from roomtrack.outputs.line_file import LineFile
from roomtrack.outputs.paths import is_stream
from roomtrack.outputs.sequence_info import info_path, info_text

ROW = "%d,%d,%.2f,%.2f,%.2f,%.2f,%.2f,-1,-1,-1\n"


def track_rows(result: Result) -> list[str]:
    """Frame, id, left, top, width, height and confidence. MOTChallenge counts frames and pixels from 1."""
    rows = []
    for person in result.people:
        left, top, width, height = person.box
        rows.append(ROW % (result.index + 1, person.id, left + 1, top + 1, width, height, person.confidence))
    return rows


class TracksOutput:
    """A file gets its source's size and rate beside it: at once, in case of a kill, and as measured at the end."""

    def __init__(self, path: Path, rate_hz: float) -> None:
        self._file = LineFile(path)
        self._info_path = None if is_stream(path) else info_path(path)
        self._rate_hz = rate_hz
        self._first: Result | None = None
        self._last: Result | None = None

    def write(self, frame: Frame, result: Result) -> None:
        self._file.write(track_rows(result))
        if self._last is None or result.size != self._last.size:
            self._describe(result)
        self._first, self._last = self._first or result, result

    def reconfigure(self, config: Config) -> None:
        pass

    def close(self) -> None:
        self._file.close()
        if self._first and self._last:
            if (elapsed_s := self._last.time - self._first.time) > 0:
                self._rate_hz = (self._last.index - self._first.index) / elapsed_s
            self._describe(self._last)

    def _describe(self, result: Result) -> None:
        """The tracks matter more, so a folder that takes no new file does not stop them."""
        if self._info_path:
            with suppress(RoomtrackError):
                write_atomically(self._info_path, info_text(result.size, self._rate_hz, result.index + 1))
