"""RTSP and HTTP streams, through OpenCV's FFmpeg."""

import os
import re
import time

import cv2
import numpy as np

from roomtrack.drivers.live.connection import CameraAbsent, CameraError, Capture, Connection
from roomtrack.drivers.opencv import codec_of, rate_of, silence_opencv

SCHEMES = ("rtsp", "rtsps", "http", "https")
OPEN_TIMEOUT_MS = 10_000
"""Opening waits for a key frame, which some cameras send only every few seconds."""
READ_TIMEOUT_MS = 4000
MAX_BACKLOG = 100
MAX_LAG_S = 3.0
CLOCK_TOLERANCE = 0.01
LONGEST_STEP_S = 1.0
HOST = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]+(?=/|$))?")


def public_address(url: str) -> str:
    """Only the scheme, host and port: cameras take passwords in the login, the path and the query."""
    scheme, _, rest = url.partition("://")
    login, _, place = rest.rpartition("@")
    host = HOST.match(place)
    # After a `key=`, the @ may be inside a password, and what follows it too.
    return f"{scheme}://{host[0] if host and '=' not in login else '…'}"


class StreamConnection(Connection):
    compressed = True
    patience_s = 2.0

    def __init__(self, url: str) -> None:
        silence_opencv()
        # Otherwise one lock covers all opening, and an absent camera would hold up the others.
        os.environ.setdefault("OPENCV_FFMPEG_IS_THREAD_SAFE", "1")
        self._address = public_address(url)
        scheme, _, rest = url.partition(":")
        # Each further decoding thread would delay the picture by a frame.
        options = [cv2.CAP_PROP_N_THREADS, 1]
        options += [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_TIMEOUT_MS]
        self._capture = cv2.VideoCapture(f"{scheme.lower()}:{rest}", cv2.CAP_FFMPEG, options)
        if not self._capture.isOpened():
            raise CameraAbsent(f"{self._address} sends no video: check the address, the login and the network")
        self.rate_hz = rate_of(self._capture) or self.rate_hz
        width, height = self._capture.get(cv2.CAP_PROP_FRAME_WIDTH), self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        self.description = f"{self._address} ({width:.0f}×{height:.0f})"
        is_http = scheme.lower().startswith("http")
        # JPEGs over HTTP carry no times, and FFmpeg makes some up. Other video over HTTP comes seconds at a time.
        self._has_times = not (is_http and codec_of(self._capture).upper() == b"MJPG")
        self._is_paced = is_http and self._has_times
        self._last: tuple[float, float] | None = None
        self._lag_s = 0.0
        if not self._is_paced:
            self._skip_backlog()

    def grab(self) -> Capture | None:
        found, image = self._capture.read()
        if not found:
            raise CameraAbsent(f"{self._address} stopped sending")
        stamp_s = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if self._has_times else None
        if stamp_s is not None:
            self._keep_pace(stamp_s)
        return Capture(np.asarray(image, np.uint8), stamp_s)

    def close(self) -> None:
        self._capture.release()

    def _skip_backlog(self) -> None:
        """FFmpeg saves up the frames that it probes while opening. The first one that has to be waited for is new."""
        for _ in range(MAX_BACKLOG):
            asked_at = time.monotonic()
            if not self._capture.grab() or time.monotonic() - asked_at > 0.5 / self.rate_hz:
                return

    def _keep_pace(self, stamp_s: float) -> None:
        """A backlog waits in the network's buffers, where only reconnecting clears it."""
        if self._last and (step_s := stamp_s - self._last[0]) > 0:
            if self._is_paced:
                time.sleep(max(0.0, min(step_s, LONGEST_STEP_S) - (time.monotonic() - self._last[1]) - self._lag_s))
            self._lag_s = max(0.0, self._lag_s + (time.monotonic() - self._last[1]) * (1 - CLOCK_TOLERANCE) - step_s)
        self._last = stamp_s, time.monotonic()
        if self._lag_s > MAX_LAG_S:
            raise CameraError(f"{self._address} has fallen behind: if this recurs, use the camera's smaller stream")
