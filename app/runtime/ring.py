"""The ring buffer between the capture thread and the workers."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from roomtrack.drivers.frame import Frame, Image, Size
from roomtrack.runtime.channel import Channel
from roomtrack.runtime.feed import Arrival

CHEAP_FRAME_S = 100e-6


@dataclass(slots=True)
class Slot:
    pixels: Image
    memory: memoryview
    """The same bytes. Copying through a memoryview keeps the GIL, where numpy would give it up and wait for it."""
    frame: Frame | None = None
    arrival: Arrival | None = None


class Ring:
    """Preallocated pictures at the working size. A slot is its reader's from `take` until `release`.

    When no slot is free, a `live` ring drops its oldest unread frame and counts it. Any other makes the writer wait.

    A `flat_out` ring is filled and emptied in turns, since a writer whose frames are cheap would only fight the reader
    for the GIL. If the first turn shows that they are dear, the two work side by side from then on.
    """

    def __init__(self, capacity: int, size: Size, live: bool, flat_out: bool = False) -> None:
        self.dropped = 0
        self._live = live
        self._open = True
        self._free: Channel[Slot] = Channel(capacity, capacity if flat_out else 1)
        self._ready: Channel[Slot] = Channel(capacity, capacity if flat_out else 1)
        self._first_turn: list[float] | None = [] if flat_out else None
        for pixels in np.zeros((capacity, size[1], size[0], 3), np.uint8):
            self._free.put(Slot(pixels, pixels.data.cast("B")))

    def put(self, frame: Frame, arrival: Arrival) -> bool:
        """Copy in `frame`, which is at the working size. False once the ring is closed."""
        slot = self._claim()
        if slot is None:
            return False
        slot.memory[:] = np.ascontiguousarray(frame.image).data.cast("B")
        slot.frame = Frame(slot.pixels, frame.time, frame.signal, frame.source_size, frame.missed)
        slot.arrival = arrival
        if self._first_turn is not None:
            self._time_writer(self._first_turn, arrival.clock_s)
        return self._ready.put(slot)

    def take(self) -> Slot | None:
        """The oldest unread frame, or None at the end."""
        return self._ready.take()

    def release(self, slot: Slot) -> None:
        slot.arrival = None
        self._free.put(slot)

    def close(self, discard: bool = False) -> None:
        self._open = False
        self._free.close(discard=True)
        self._ready.close(discard)

    def _time_writer(self, clocks_s: list[float], clock_s: float) -> None:
        clocks_s.append(clock_s)
        if len(clocks_s) == self._free.capacity:
            self._first_turn = None
            if median(later - earlier for earlier, later in pairwise(clocks_s)) > CHEAP_FRAME_S:
                self._free.batch, self._ready.batch = self._free.capacity // 2, 1
                self._ready.wake()

    def _claim(self) -> Slot | None:
        while self._live and self._open:
            if slot := self._free.take(wait=False):
                return slot
            if slot := self._ready.take(wait=False):
                self.dropped += 1
                return slot
        return self._free.take()
