"""One camera's threads, around the synchronous core.

source ─▶ capture ─▶ ring ─▶ segmentation ─▶ tracker ─▶ outputs
                                  ▲            │  └───▶ `latest`, for the window
                                  └── turns ───┘

A cheap recording that is played flat out, and not drawn, is fastest with all of this on one thread.
"""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple, Self

from roomtrack.config import Config
from roomtrack.detection.schedule import FEEDBACK_LAG
from roomtrack.drivers.frame import Frame, Image, Signal
from roomtrack.drivers.pictures import reduce_frame
from roomtrack.errors import RoomtrackError
from roomtrack.model import Event, Result, RoomState
from roomtrack.outputs.health import Health
from roomtrack.outputs.output import Output
from roomtrack.pipeline import Segmented, Tracker
from roomtrack.runtime.buffers import Ring, Slot, in_bursts
from roomtrack.runtime.compiling import fill_cache
from roomtrack.runtime.feed import Arrival, Feed
from roomtrack.runtime.playback import Playback
from roomtrack.runtime.writer import STALE_S, STALE_STEPS, Writer

log = logging.getLogger(__name__)

FEWEST_SLOTS, MOST_SLOTS = FEEDBACK_LAG + 1, 8
"""A camera gets the fewest, since each is a frame by which it may lag."""
REPLAY_BYTES = 6 << 20
"""A replay may keep its ring full, so large pictures get fewer slots."""
FLAT_OUT_BATCH = 32
BURST = 8


class Shown(NamedTuple):
    frame: Frame
    result: Result


class Camera:
    """A camera or recording being tracked. An error in any of its threads stops them all, and is kept in `error`.

    With `full_pictures`, or while `watched`, frames have the source's own pictures. Otherwise those are never made.
    """

    def __init__(self, config: Config, feed: Feed, *, full_pictures: bool = False) -> None:
        self.config, self.feed = config, feed
        self.playback = feed if isinstance(feed, Playback) else None
        self.health = Health()
        self.latest: Shown | None = None
        self.error: str | None = None
        self.elapsed_s = 0.0
        self._is_drawn = full_pictures
        self.on_events: Callable[[Sequence[Event]], None] | None = None
        """Called on the tracker's thread, so it must not wait. An output would cost a thread's waking every frame."""
        self._latest_at = 0.0
        self._watchers: list[object] = []
        self._explainers: list[object] = []
        self._size = config.picture.width, config.picture.height
        flat_out = self.playback is not None and not self.playback.paced
        self._one_thread = flat_out and feed.source.cheap and not self._wants_full_pictures
        self._batch = FLAT_OUT_BATCH if flat_out else 1
        self._ring = Ring(self._slot_count(), self._size, flat_out)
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

    @property
    def stale(self) -> bool:
        """Whether a live camera's results have stopped coming, so that `latest` no longer tells of the room."""
        source = self.feed.source
        return source.live and time.perf_counter() - self._latest_at > max(STALE_S, STALE_STEPS / source.rate_hz)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Give `latest` full pictures meanwhile, from a few frames on. Any thread may call, and several at once."""
        self._watchers.append(watcher := object())
        try:
            yield
        finally:
            self._watchers.remove(watcher)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """As `watched`, for `Result.explanation`."""
        self._explainers.append(explainer := object())
        if not (self.latest and self.latest.result.explanation):
            self.refresh()
        try:
            yield
        finally:
            self._explainers.remove(explainer)

    def prepare(self) -> None:
        fill_cache(self.config)
        self._tracker.prepare()

    def start(self, outputs: Sequence[Output] = (), go: threading.Event | None = None) -> None:
        """Take over the source and `outputs`, and close them at the end. No frame is read until `go` is set."""
        self._writer = Writer(outputs, self.config, self.health, self.feed.source.live, self._batch)
        self._started_at = time.perf_counter()
        if self._one_thread:
            self._spawn("outputs", lambda: self._replay(go), then=self._note_end)
            return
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

    def close_outputs(self) -> None:
        """Have the outputs that can finish do so, even though a replay still waits for one that is stuck."""
        self._writer.finish()

    def wait(self, timeout_s: float) -> bool:
        """Wait for the outputs to be complete and the source closed. True if they are."""
        deadline = time.monotonic() + timeout_s
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in self._threads.values())

    @property
    def _wants_full_pictures(self) -> bool:
        """The one place that decides. The tracker is given the same frames as the window and the outputs."""
        return self._is_drawn or bool(self._watchers) or self.config.detector.is_users_own

    def _slot_count(self) -> int:
        if self.playback is None:
            return FEWEST_SLOTS
        held_bytes = 3 * self._size[0] * self._size[1] + self.playback.picture_bytes * self._wants_full_pictures
        return min(max(REPLAY_BYTES // held_bytes, FEWEST_SLOTS), MOST_SLOTS)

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

    def _arrivals(self, go: threading.Event | None) -> Iterator[tuple[Image, Arrival]]:
        """Each with its picture at the working size."""
        source = self.feed.source
        source.full_pictures = self._wants_full_pictures
        if go:
            go.wait()
        for arrival in self.feed:
            frame, small = arrival.frame, reduce_frame(arrival.frame, self._size)
            source.full_pictures = self._wants_full_pictures
            if small is not frame.image:
                size = frame.source_size or (frame.image.shape[1], frame.image.shape[0])
                image = frame.image if source.full_pictures else small
                arrival.frame = replace(frame, image=image, source_size=size, reduced=small)
            if frame.missed and arrival.shown:
                self.health.dropped += frame.dropped
                self.health.missed += frame.missed - frame.dropped
            yield small, arrival

    def _capture(self, go: threading.Event | None) -> None:
        with self.feed.source:
            for small, arrival in self._arrivals(go):
                if not self._ring.put(small, arrival):
                    return

    def _segment_frames(self) -> None:
        while True:
            self._turns.get()
            slot = self._ring.take()
            if slot is None:
                return
            assert slot.arrival
            tracker = self._tracker_for(slot.arrival)
            self._segmented.put((tracker, tracker.segment(replace(slot.arrival.frame, reduced=slot.pixels)), slot))

    def _track_frames(self) -> None:
        while work := self._segmented.get():
            tracker, segmented, slot = work
            self._deliver(tracker.track(segmented), slot)

    def _replay(self, go: threading.Event | None) -> None:
        def tracked() -> Iterator[tuple[Frame, Result]]:
            for _, arrival in in_bursts(self._arrivals(go), BURST):
                result = self._tracker_for(arrival).process(arrival.frame)
                self._note(result, arrival)
                yield arrival.frame, result

        with self.feed.source:
            self._writer.write_all(in_bursts(tracked(), BURST))

    def _tracker_for(self, arrival: Arrival) -> Tracker:
        if arrival.fresh:
            self._tracker = Tracker(self.config)
        if self._tracker.config is not self.config:
            self._tracker.reconfigure(self.config)
        self._tracker.explain = bool(self._explainers) and arrival.shown
        return self._tracker

    def _deliver(self, result: Result, slot: Slot) -> None:
        arrival = slot.arrival
        assert arrival
        self._ring.release(slot)
        self._turns.put(None)
        self._note(result, arrival)
        self._writer.put(arrival.frame, result)

    def _note(self, result: Result, arrival: Arrival) -> None:
        if arrival.position is not None:
            result.index = arrival.lap_start + arrival.position
        if arrival.shown:
            self._latest_at, self.latest = arrival.clock_s, Shown(arrival.frame, result)
            if result.events and self.on_events:
                self.on_events(result.events)
            if result.signal is not self.health.signal:
                self._announce(result.signal)
            self.health.count(result, time.perf_counter() - arrival.clock_s)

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


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a camera's run ended."""

    name: str
    health: Health
    elapsed_s: float = 0.0
    live: bool = False
    room: RoomState | None = None
    error: str | None = None

    @classmethod
    def of(cls, camera: Camera) -> Self:
        room = camera.latest.result.room if camera.latest else None
        return cls(camera.name, camera.health, camera.elapsed_s, camera.feed.source.live, room, camera.error)
