"""--masks: a TIFF stack of the foreground."""

from pathlib import Path

from roomtrack.config import Config
from roomtrack.drivers.frame import Frame
from roomtrack.drivers.tiff_writer import TiffWriter
from roomtrack.model import Result


class MasksOutput:
    def __init__(self, path: Path) -> None:
        self._writer = TiffWriter(path, compress=True)

    def write(self, frame: Frame, result: Result) -> None:
        self._writer.write(result.mask)

    def reconfigure(self, config: Config) -> None:
        pass

    def close(self) -> None:
        self._writer.close()
