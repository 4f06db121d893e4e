"""A video file as a source, through OpenCV's FFmpeg."""

import logging
from pathlib import Path

import cv2
import numpy as np

from roomtrack.drivers.frame import Frame, Source
from roomtrack.drivers.limits import check_picture_size
from roomtrack.drivers.opencv import codec_of, ffmpeg_name, rate_of
from roomtrack.errors import RoomtrackError

log = logging.getLogger(__name__)

TEXT_CODECS = (b"ansi", b"bint")
"""FFmpeg would play a text file as a film of its letters."""
TIMESTAMP_ROUNDING_S = 0.0011
MAX_FAILED_READS = 100
SHORTFALL_S = 1.0
"""A frame count is estimated from the duration, which sound may stretch."""


class Video(Source):
    _capture: cv2.VideoCapture
    _last_s: float | None

    def __init__(self, path: Path, rate_hz: float) -> None:
        self.description, self.files = str(path), [path]
        self._open()
        self.rate_hz = rate_of(self._capture) or rate_hz
        count = self._capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.frame_count = int(count) if 0 < count < 2**31 else None
        self._first_s: float | None = None
        self._warned = False
        self._ahead = self._decode()
        if self._ahead is None:
            self.close()
            raise RoomtrackError(f"{path} is damaged: it holds no whole picture")

    def read(self) -> Frame | None:
        frame, self._ahead = self._ahead or self._decode(), None
        if frame is None:
            self._warn_if_cut_off()
        return frame

    def seek(self, index: int) -> None:
        self._ahead = None
        if index <= 0:
            self._capture.release()
            self._open()
            return
        self._capture.set(cv2.CAP_PROP_POS_FRAMES, index)
        self._last_s = None
        self._warned |= self.frame_count is not None and index >= self.frame_count

    def close(self) -> None:
        self._capture.release()

    def _open(self) -> None:
        path = self.files[0]
        self._last_s = None
        self._capture = cv2.VideoCapture(ffmpeg_name(path), cv2.CAP_FFMPEG)
        if not self._capture.isOpened() or codec_of(self._capture) in TEXT_CODECS:
            raise RoomtrackError(f"{path} is not a picture or a video, or is too damaged to play")
        width, height = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH), self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        check_picture_size(path, int(width), int(height))

    def _decode(self) -> Frame | None:
        # OpenCV answers a damaged packet as it does the end of the file, so only a run of failures is the end.
        for missed in range(MAX_FAILED_READS):
            found, image = self._capture.read()
            if found:
                return Frame(np.asarray(image, np.uint8), self._time(), missed=missed)
        return None

    def _time(self) -> float:
        """The frame's own time, since phones and network cameras vary their rate."""
        stamp_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        if self._first_s is None:
            self._first_s = stamp_s
        time = stamp_s - self._first_s
        if self._last_s is not None and time <= self._last_s:
            time = self._last_s + 1 / self.rate_hz
        regular = round(time * self.rate_hz) / self.rate_hz
        self._last_s = regular if abs(time - regular) < TIMESTAMP_ROUNDING_S else time
        return self._last_s

    def _warn_if_cut_off(self) -> None:
        promised_s, played_s = (self.frame_count or 0) / self.rate_hz, self._last_s or 0.0
        if not self._warned and promised_s - played_s > SHORTFALL_S + 1 / self.rate_hz:
            self._warned = True
            log.warning("%s is cut off: it ends after %.1f s of %.1f s", self.description, played_s, promised_s)
