import threading

import numpy as np
import pytest

from roomtrack.drivers.frame import Frame
from roomtrack.runtime.feed import Arrival
from roomtrack.runtime.ring import Ring


def put(ring, number):
    frame = Frame(np.full((6, 8, 3), number % 256, np.uint8)[:, ::2], number)
    return ring.put(frame, Arrival(frame, 0.0))


def drain(ring):
    ring.close()
    return [slot.frame.time for slot in iter(ring.take, None)]


def test_a_live_ring_drops_its_oldest_and_counts():
    ring = Ring(4, (4, 6), live=True)
    for number in range(10):
        put(ring, number)
    assert (drain(ring), ring.dropped) == ([6, 7, 8, 9], 6)


def test_a_slot_is_not_reused_while_it_is_read():
    ring = Ring(4, (4, 6), live=True)
    put(ring, 7)
    held = ring.take()
    for number in range(8, 50):
        put(ring, number)
    assert held.frame.time == 7
    assert (held.frame.image == 7).all()
    assert drain(ring) == [47, 48, 49]


@pytest.mark.parametrize("flat_out", [False, True])
def test_a_file_waits_and_loses_nothing_in_a_fixed_set_of_slots(flat_out):
    ring = Ring(8, (4, 6), live=False, flat_out=flat_out)
    writer = threading.Thread(target=lambda: [*(put(ring, n) for n in range(1000)), ring.close()])
    writer.start()
    seen, memory = [], set()
    for slot in iter(ring.take, None):
        seen.append((slot.frame.time, int(slot.frame.image.max())))
        memory.add(slot.frame.image.ctypes.data)
        ring.release(slot)
    writer.join()
    assert seen == [(number, number % 256) for number in range(1000)]
    assert (len(memory), ring.dropped) == (8, 0)


def test_closing_frees_a_waiting_writer():
    ring = Ring(2, (4, 6), live=False)
    threading.Timer(0.05, ring.close).start()
    assert [put(ring, number) for number in range(3)][-1] is False
