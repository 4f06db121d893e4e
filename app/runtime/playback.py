"""Playing a recording: at its own rate or flat out, with pause, step, seek and loop."""

import math
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from roomtrack.drivers.frame import Frame, Source
from roomtrack.errors import RoomtrackError
from roomtrack.runtime.feed import Arrival, Feed

RUN_UP_S = 30.0
"""After a seek, the tracker is given this much of what comes before, so that it knows the room and who is in it."""
LONGEST_GAP_S = 2.0
LATEST_S = 0.25
"""A replay that falls further behind than this carries on from there, and does not rush to catch up."""


def frames_to_play(source: Source, duration_s: float | None, loop: bool = False) -> int | None:
    count = min(math.inf if loop else source.frame_count or math.inf, (duration_s or math.inf) * source.rate_hz)
    return math.ceil(count) if math.isfinite(count) else None


class Playback(Feed):
    """The capture thread iterates; any other thread may steer."""

    def __init__(self, source: Source, duration_s: float | None = None, *, paced: bool, loop: bool = False) -> None:
        super().__init__(source, duration_s)
        if loop and source.frame_count is None:
            raise RoomtrackError(f"{source.description} cannot loop, because its length is not known")
        self.paced = paced
        self.loop = loop
        self.paused = False
        self.skips = True
        """Whether a seek may leave frames out. If not, every frame has the result that a straight replay gives."""
        self.target = -1
        """The frame last shown, or on its way to being shown."""
        self._request: int | None = None
        self._steered = threading.Condition()
        self._next = self._lap_start = 0
        self._lap_start_s = self._last_time_s = self._due = 0.0
        self._fresh = False
        # Reading ahead finds a damaged file before any output is opened.
        self._first = source.read()
        if self._first is None:
            raise RoomtrackError(f"{source.description} holds no frames")
        self.picture_bytes = self._first.image.nbytes

    @property
    def seeking(self) -> bool:
        return self._request is not None or self._next <= self.target

    @property
    def length(self) -> int | None:
        return frames_to_play(self.source, self._duration_s, self.loop)

    def pause(self, paused: bool) -> None:
        with self._steered:
            self.paused = paused
            self._steered.notify()

    def seek(self, position: int) -> None:
        """Show frame `position` next. Seeking the frame on show tracks it again, with the settings of the moment."""
        count = self.source.frame_count
        if count is None and position < self._next:
            return
        with self._steered:
            self._request = max(0, position if count is None else min(position, count - 1))
            self._steered.notify()

    def skip(self, frames: int) -> None:
        with self._steered:
            self.seek((self.target if self._request is None else self._request) + frames)

    def stop(self) -> None:
        with self._steered:
            self._stopped = True
            self._steered.notify()

    def __iter__(self) -> Iterator[Arrival]:
        while not self._stopped:
            if self.paused or self._request is not None:
                self._obey()
            frame = self._read()
            if frame is None or frame.time >= self._duration_s:
                return
            position, self._next = self._next, self._next + 1
            if position > self.target:
                self.target = position
                if self.paced:
                    self._wait_for(frame)
            self._last_time_s = frame.time
            yield Arrival(frame, time.perf_counter(), position, self._lap_start, self._fresh, position == self.target)
            self._fresh = False

    def _obey(self) -> None:
        with self._steered:
            self._steered.wait_for(lambda: self._stopped or self.seeking or not self.paused)
            if self._request is None:
                return
            self.target, self._request = self._request, None
        start = max(0, self.target - round(RUN_UP_S * self.source.rate_hz)) if self.skips else 0
        if not start <= self._next <= self.target and self.source.frame_count is not None:
            self._restart_at(start)

    def _restart_at(self, position: int) -> None:
        self.source.seek(position)
        self._first, self._next, self._fresh = None, position, True

    def _read(self) -> Frame | None:
        frame, self._first = self._first or self.source.read(), None
        if frame is None and self.loop:
            self._lap_start += self._next
            self._lap_start_s = self._last_time_s + 1 / self.source.rate_hz
            self.target = -1
            self._restart_at(0)
            frame = self.source.read()
        if frame is not None and self._lap_start:
            return replace(frame, time=frame.time + self._lap_start_s)
        return frame

    def _wait_for(self, frame: Frame) -> None:
        period_s = 1 / self.source.rate_hz
        gap_s = frame.time - self._last_time_s
        self._due += gap_s if 0 < gap_s <= max(LONGEST_GAP_S, 2 * period_s) else period_s
        now = time.perf_counter()
        if self._due < now - LATEST_S:
            self._due = now
        with self._steered:
            self._steered.wait_for(lambda: self._stopped or self._request is not None, self._due - now)
