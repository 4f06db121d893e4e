"""The ring buffer between the capture thread and the workers."""

from dataclasses import dataclass

import numpy as np

from roomtrack.drivers.frame import Frame, Image, Size
from roomtrack.runtime.channel import Channel
from roomtrack.runtime.feed import Arrival


@dataclass(slots=True)
class Slot:
    pixels: Image
    memory: memoryview
    """The same bytes. Copying through a memoryview keeps the GIL, where numpy would give it up and wait for it."""
    frame: Frame | None = None
    arrival: Arrival | None = None


class Ring:
    """Preallocated pictures at the working size. A slot is its reader's from `take` until `release`.

    When no slot is free, a `live` ring drops its oldest unread frame and counts it. Any other makes the writer wait,
    and a `flat_out` one until half of them are free, so that it is woken less often.
    """

    def __init__(self, capacity: int, size: Size, live: bool, flat_out: bool = False) -> None:
        self.dropped = 0
        self._live = live
        self._open = True
        self._free: Channel[Slot] = Channel(capacity, capacity // 2 if flat_out else 1)
        self._ready: Channel[Slot] = Channel(capacity)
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

    def _claim(self) -> Slot | None:
        while self._live and self._open:
            if slot := self._free.take(wait=False):
                return slot
            if slot := self._ready.take(wait=False):
                self.dropped += 1
                return slot
        return self._free.take()
