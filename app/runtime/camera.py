"""One camera's threads, around the synchronous core.

source ─▶ capture ─▶ ring ─▶ segmentation ─▶ tracker ─▶ outputs
                                  ▲            │  └───▶ `latest`, for the window
                                  └── turns ───┘
"""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from roomtrack.config import Config
from roomtrack.drivers.frame import Frame, Signal
from roomtrack.drivers.reduce import reduce_image
from roomtrack.errors import RoomtrackError
from roomtrack.model import Result
from roomtrack.outputs.health import Health
from roomtrack.outputs.output import Output
from roomtrack.pipeline import FEEDBACK_LAG, Segmented, Tracker
from roomtrack.runtime.feed import Feed
from roomtrack.runtime.playback import Playback
from roomtrack.runtime.ring import Ring, Slot
from roomtrack.runtime.writer import Writer

log = logging.getLogger(__name__)

SLOTS = 8
"""A camera is never more than this many frames behind."""
FLAT_OUT_SLOTS = 32
FLAT_OUT_BYTES = 16 << 20


class Shown(NamedTuple):
    frame: Frame
    result: Result


class Camera:
    """A camera or recording being tracked. An error in any of its threads stops them all, and is kept in `error`.

    With `full_pictures`, the window and outputs get the source's own pictures, and otherwise ones at the working size.
    Cameras that share a `turnstile` go through the core one at a time.
    """

    def __init__(
        self, config: Config, feed: Feed, *, full_pictures: bool = False, turnstile: "threading.Lock | None" = None
    ) -> None:
        self.config, self.feed = config, feed
        self.playback = feed if isinstance(feed, Playback) else None
        self.health = Health()
        self.latest: Shown | None = None
        self.explain = False
        self.error: str | None = None
        self.elapsed_s = 0.0
        self._full_pictures = full_pictures
        self._size = config.picture.width, config.picture.height
        flat_out = self.playback is not None and not self.playback.paced
        # Where the workers would never rest, waking the second for each frame costs more than the overlap saves.
        self._one_worker = flat_out or turnstile is not None
        self._turnstile = turnstile or nullcontext()
        slots = SLOTS
        if flat_out and not full_pictures:
            slots = max(SLOTS, min(FLAT_OUT_SLOTS, FLAT_OUT_BYTES // (3 * self._size[0] * self._size[1])))
        self._batch = FLAT_OUT_SLOTS if flat_out else 1
        self._ring = Ring(slots, self._size, feed.source.live, flat_out)
        self._tracker = Tracker(config)
        self._segmented: SimpleQueue[tuple[Tracker, Segmented, Slot] | None] = SimpleQueue()
        self._turns: SimpleQueue[None] = SimpleQueue()
        self._writer = Writer((), config, self.health, feed.source.live, self._batch)
        self._threads: dict[str, threading.Thread] = {}

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def running(self) -> bool:
        return "outputs" in self._threads and self._threads["outputs"].is_alive()

    def prepare(self) -> None:
        self._tracker.prepare()

    def start(self, outputs: Sequence[Output] = (), go: threading.Event | None = None) -> None:
        """Take over the source and `outputs`, and close them at the end. No frame is read until `go` is set."""
        self._writer = Writer(outputs, self.config, self.health, self.feed.source.live, self._batch)
        self._started_at = time.perf_counter()
        for _ in range(FEEDBACK_LAG):
            self._turns.put(None)
        self._spawn("outputs", self._writer.run, then=self._note_end)
        self._spawn("tracker", self._track_frames, then=self._writer.finish)
        self._spawn("segmentation", self._segment_frames, then=lambda: self._segmented.put(None))
        self._spawn("capture", lambda: self._capture(go), then=self._ring.close)

    def reconfigure(self, config: Config) -> None:
        self.config = self._writer.config = config
        self.refresh()

    def refresh(self) -> None:
        """Have a paused replay track its frame again, so that a change shows."""
        if self.playback and self.playback.paused:
            self.playback.skip(0)

    def stop(self) -> None:
        """Track nothing more. What has been tracked is still written."""
        self.feed.stop()
        self._ring.close(discard=True)
        self._turns.put(None)

    def wait(self, timeout_s: float) -> bool:
        """Wait for the outputs to be complete and the source closed. True if they are."""
        deadline = time.monotonic() + timeout_s
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in self._threads.values())

    def _spawn(self, role: str, work: Callable[[], None], then: Callable[[], None]) -> None:
        def run() -> None:
            try:
                work()
            except Exception as error:
                self.error = self.error or _as_message(error, role)
                # What was read before a source failed is still worth tracking.
                if role != "capture":
                    self.stop()
            finally:
                then()

        # A daemon, so that a driver stuck in the kernel cannot keep the process alive.
        self._threads[role] = threading.Thread(target=run, name=f"{self.name} {role}", daemon=True)
        self._threads[role].start()

    def _note_end(self) -> None:
        self.elapsed_s = time.perf_counter() - self._started_at

    def _capture(self, go: threading.Event | None) -> None:
        if go:
            go.wait()
        with self.feed.source:
            for arrival in self.feed:
                small = arrival.frame
                size = small.image.shape[1], small.image.shape[0]
                if size != self._size:
                    image = reduce_image(small.image, self._size)
                    small = Frame(image, small.time, small.signal, small.source_size or size, small.missed)
                if not self._full_pictures:
                    arrival.frame = small
                if not self._ring.put(small, arrival):
                    return
                self.health.missed += small.missed * arrival.shown
                self.health.dropped = self._ring.dropped

    def _segment_frames(self) -> None:
        config = self._tracker.config
        while True:
            self._turns.get()
            slot = self._ring.take()
            if slot is None:
                return
            assert slot.frame and slot.arrival
            if slot.arrival.fresh:
                self._tracker = Tracker(config)
            if config is not self.config:
                config = self.config
                self._tracker.reconfigure(config)
            self._tracker.explain = self.explain and slot.arrival.shown
            if self._one_worker:
                with self._turnstile:
                    result = self._tracker.process(slot.frame)
                self._deliver(result, slot)
            else:
                self._segmented.put((self._tracker, self._tracker.segment(slot.frame), slot))

    def _track_frames(self) -> None:
        while work := self._segmented.get():
            tracker, segmented, slot = work
            self._deliver(tracker.track(segmented), slot)

    def _deliver(self, result: Result, slot: Slot) -> None:
        arrival = slot.arrival
        assert arrival
        self._ring.release(slot)
        self._turns.put(None)
        if arrival.position is not None:
            result.index = arrival.lap_start + arrival.position
        if arrival.shown:
            self.latest = Shown(arrival.frame, result)
            if result.signal is not self.health.signal:
                self._announce(result.signal)
            self.health.count(result, time.perf_counter() - arrival.clock_s)
        self._writer.put(arrival.frame, result)

    def _announce(self, signal: Signal) -> None:
        if signal is Signal.OK:
            log.info("%s: the picture is back", self.name)
        else:
            log.warning("%s: %s, so the room is unknown", self.name, signal)


def _as_message(error: Exception, role: str) -> str:
    if isinstance(error, RoomtrackError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"the {role} thread failed at {Path(place.filename).name}:{place.lineno}: {error!r}"
