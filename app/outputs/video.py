"""--video: the annotated picture."""

import logging
from pathlib import Path
from typing import NoReturn

import cv2

from roomtrack.config import Config
from roomtrack.drawing.painter import Painter, canvas_size
from roomtrack.drivers.frame import Frame, Size, Source
from roomtrack.drivers.opencv import ffmpeg_name
from roomtrack.errors import RoomtrackError
from roomtrack.model import Result
from roomtrack.outputs.paths import VIDEO_CODECS

log = logging.getLogger(__name__)

BLOCK_BYTES = 4096
INDEXED_AT_THE_END = (".mp4", ".mov")
"""OpenCV passes no options to FFmpeg's muxer, so it cannot be asked for fragments."""
LONGEST_HOLD_S = 1.0
SLOWEST_HZ, FASTEST_HZ = 0.1, 240.0


class VideoOutput:
    """The first frame sets the video's size. A camera's frames are repeated or left out, so that it keeps time."""

    def __init__(self, path: Path, config: Config, source: Source) -> None:
        self._path, self._config, self._source = path, config, source
        self._painter = Painter()
        self._writer = cv2.VideoWriter()
        self._size: Size | None = None
        self._rate_hz = 0.0
        self._written_to_s: float | None = None
        if source.live and path.suffix.lower() in INDEXED_AT_THE_END:
            log.warning("%s will not play after a crash or a power cut. An .mkv file would.", path)

    def write(self, frame: Frame, result: Result) -> None:
        self._size = self._size or self._open(result.size)
        picture = self._painter.paint(frame, result, self._config, self._size)
        for _ in range(self._copies(frame.time) if self._source.live else 1):
            if not self._writer.write(picture):
                self._fail()

    def reconfigure(self, config: Config) -> None:
        self._config = config

    def close(self) -> None:
        self._writer.release()
        self._check_disk()

    def _open(self, source_size: Size) -> Size:
        size = canvas_size(source_size, self._config.window.height)
        self._rate_hz = min(max(self._source.rate_hz, SLOWEST_HZ), FASTEST_HZ)
        codec = cv2.VideoWriter.fourcc(*VIDEO_CODECS[self._path.suffix.lower()])
        if not self._writer.open(ffmpeg_name(self._path), cv2.CAP_FFMPEG, codec, self._rate_hz, size):
            self._fail()
        return size

    def _copies(self, time: float) -> int:
        if self._written_to_s is None or abs(time - self._written_to_s) > LONGEST_HOLD_S:
            self._written_to_s = time
        copies = max(0, round((time - self._written_to_s) * self._rate_hz) + 1)
        self._written_to_s += copies / self._rate_hz
        return copies

    def _fail(self) -> NoReturn:
        self._check_disk()
        raise RoomtrackError(f"cannot write {self._path}: FFmpeg could not encode it")

    def _check_disk(self) -> None:
        """OpenCV gives no cause for a failure, and no word of one in closing, so ask the disk for one more block."""
        try:
            with self._path.open("ab", buffering=0) as file:
                length = file.tell()
                try:
                    file.write(bytes(BLOCK_BYTES))
                    file.write(b"\0")
                finally:
                    file.truncate(length)
        except OSError as error:
            raise RoomtrackError(f"cannot write {self._path}: {error.strerror}") from error
