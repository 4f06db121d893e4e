"""Tracks from a file, played back as results."""

import logging
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from roomtrack.config import Config
from roomtrack.drivers.frame import Signal, Size
from roomtrack.errors import RoomtrackError
from roomtrack.evaluation.tracks import Tracks
from roomtrack.model import Box, Person, Result

log = logging.getLogger(__name__)

MOST_FRAMES = 100_000
"""A longer file is thinned towards this many, but never below THINNEST_HZ."""
THINNEST_HZ = 5.0
ROWS_AT_ONCE = 10_000
_NO_MASK = np.zeros((0, 0), np.uint8)


def likely_size(tracks: Tracks, config: Config) -> Size:
    """For tracks that do not say how large their picture was, which matters once places are drawn on it."""
    working = config.picture.width, config.picture.height
    has_places = config.room.zones or config.room.lines or config.floor.corners
    if all((tracks.boxes[:, axis] + tracks.boxes[:, axis + 2] / 2 <= working[axis]).all() for axis in (0, 1)):
        if has_places and len(tracks):
            log.info("Taking the picture to be %dx%d, since the boxes fit. If it was not, give --size.", *working)
        return working
    if has_places:
        raise RoomtrackError("zones, lines and the floor need the size of the tracked picture: add --size WIDTHxHEIGHT")
    width, height = np.ceil((tracks.boxes[:, :2] + tracks.boxes[:, 2:]).max(axis=0).clip(1)).astype(int).tolist()
    return width, height


def replay(tracks: Tracks, rate_hz: float, size: Size) -> Iterator[Result]:
    """The frames with people in them, and the last frame of each empty stretch."""
    if not len(tracks):
        return
    starts = np.flatnonzero(np.diff(tracks.frames, prepend=0))
    numbers, counts = tracks.frames[starts], np.diff(starts, append=len(tracks))
    after_gap = np.diff(numbers, prepend=0) > 1
    kept = _thinned(numbers, after_gap, np.add.reduceat(tracks.ids * tracks.ids + 1, starts), rate_hz)
    frames = zip(numbers[kept].tolist(), after_gap[kept].tolist(), strict=True)
    people_by_frame = _people(tracks, np.flatnonzero(np.repeat(kept, counts)), counts[kept])
    for (number, follows_gap), people in zip(frames, people_by_frame, strict=True):
        if follows_gap:
            yield Result("", number - 2, (number - 2) / rate_hz, size, Signal.OK, [], _NO_MASK)
        yield Result("", number - 1, (number - 1) / rate_hz, size, Signal.OK, people, _NO_MASK)


def _thinned(
    numbers: NDArray[np.int64], after_gap: NDArray[np.bool_], company: NDArray[np.int64], rate_hz: float
) -> NDArray[np.bool_]:
    """Frames on either side of a change of `company` are always kept, so visits start and end exactly."""
    stride = max(1, min(int(rate_hz / THINNEST_HZ), 1 + len(numbers) // MOST_FRAMES))
    changed = after_gap | (np.diff(company, prepend=0) != 0)
    return np.asarray(changed | np.append(changed[1:], True) | (numbers % stride == 0))


def _people(tracks: Tracks, kept_rows: NDArray[np.intp], counts: NDArray[np.int64]) -> Iterator[list[Person]]:
    """Made a batch at a time, since a day's worth of objects would fill the memory."""
    batches = (kept_rows[first : first + ROWS_AT_ONCE] for first in range(0, len(kept_rows), ROWS_AT_ONCE))
    people = chain.from_iterable(
        map(Person, tracks.ids[rows].tolist(), map(Box, *tracks.boxes[rows].T.tolist())) for rows in batches
    )
    return (list(islice(people, count)) for count in counts.tolist())
