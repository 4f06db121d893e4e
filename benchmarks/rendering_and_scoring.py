"""CPU time of the demo room and of the measures: `uv run python -m benchmarks.rendering_and_scoring`."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from roomtrack.drivers.demo import DemoRoom, tour
from roomtrack.evaluation.boxes import score_boxes
from roomtrack.evaluation.masks import MaskTally
from roomtrack.evaluation.mot import read_tracks
from roomtrack.evaluation.tracks import Tracks

DAY_FRAMES = 24 * 3600 * 25


@contextmanager
def timed(what: str, frames: int) -> Iterator[None]:
    started_s = time.process_time()
    yield
    print(f"{what:40}{1e6 * (time.process_time() - started_s) / frames:8.1f} us a frame")


def rendering_us(size: tuple[int, int]) -> float:
    room, started_s = DemoRoom(tour(size=size)), time.process_time()
    frames = sum(1 for _ in room)
    return 1e6 * (time.process_time() - started_s) / frames


def time_rendering() -> None:
    for size in ((192, 144), (576, 432)):
        print(f"{f'Render the tour at {size[0]}x{size[1]}':40}{rendering_us(size):8.1f} us a frame")


def time_scoring() -> None:
    truths = [truth for _, truth in DemoRoom(tour(size=(192, 144))).with_truth()]
    tracks, tally = Tracks.from_people(truth.people for truth in truths), MaskTally()
    score_boxes(tracks, tracks)  # Imports TrackEval.
    with timed("Score boxes", len(truths)):
        score_boxes(tracks, tracks)
    with timed("Score masks", len(truths)):
        for truth in truths:
            tally.add(truth.mask, truth.mask)


def time_reading() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "day.txt")
        with path.open("w") as file:
            file.writelines(f"{n + 1},1,{n % 150}.25,20.50,30.75,60.00,0.93,-1,-1,-1\n" for n in range(DAY_FRAMES))
        with timed("Read a day of one person's tracks", DAY_FRAMES):
            read_tracks(path)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    time_rendering()
    time_scoring()
    time_reading()
