"""Turn one connection's captures into frames, with their time, signal and losses."""

import time

import numpy as np

from roomtrack.drivers.frame import Frame, Signal
from roomtrack.drivers.live.blindness import BlindnessWatch
from roomtrack.drivers.live.clock import FrameClock
from roomtrack.drivers.live.connection import BadFrame, Capture, Connection

BAD_FRAME_PAUSE_S = 0.005
MAX_SEQUENCE_GAP = 10_000
"""A longer or backward step is a counter that restarted."""


class Reception:
    def __init__(self, connection: Connection) -> None:
        self.trouble: str | None = None
        """What was wrong with the latest frame."""
        self._connection = connection
        self._clock = FrameClock()
        self._blindness = BlindnessWatch(connection.compressed)
        self._sequence: int | None = None
        self._failed = 0

    def next_frame(self) -> Frame | None:
        try:
            capture = self._connection.grab()
        except BadFrame as bad:
            self._failed += 1
            self.trouble = str(bad)
            time.sleep(BAD_FRAME_PAUSE_S)
            return None
        if capture is None:
            return None
        time_s = self._clock.place(capture.stamp_s, time.monotonic())
        self.trouble = self._blindness.cause(capture, time_s)
        image, signal = (np.zeros_like(capture.image), Signal.NO_SIGNAL) if self.trouble else (capture.image, Signal.OK)
        return Frame(image, time_s, signal, self._connection.source_size, self._count_missed(capture))

    def _count_missed(self, capture: Capture) -> int:
        skipped = 0
        if capture.sequence is not None and self._sequence is not None:
            skipped = capture.sequence - self._sequence - 1
        missed = max(self._failed, skipped if skipped < MAX_SEQUENCE_GAP else 0)
        self._sequence, self._failed = capture.sequence, 0
        return missed
