"""--tracks: MOTChallenge rows."""

from pathlib import Path

from roomtrack.config import Config
from roomtrack.drivers.frame import Frame
from roomtrack.model import Result
from roomtrack.outputs.line_file import LineFile

ROW = "%d,%d,%.2f,%.2f,%.2f,%.2f,%.2f,-1,-1,-1\n"


def track_rows(result: Result) -> list[str]:
    """Frame, id, left, top, width, height and confidence. MOTChallenge counts frames and pixels from 1."""
    rows = []
    for person in result.people:
        left, top, width, height = person.box
        rows.append(ROW % (result.index + 1, person.id, left + 1, top + 1, width, height, person.confidence))
    return rows


class TracksOutput:
    def __init__(self, path: Path) -> None:
        self._file = LineFile(path)

    def write(self, frame: Frame, result: Result) -> None:
        self._file.write(track_rows(result))

    def reconfigure(self, config: Config) -> None:
        pass

    def close(self) -> None:
        self._file.close()
