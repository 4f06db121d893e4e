"""Time Room.update, and `roomtrack report` on a synthetic day of tracks: uv run python -m benchmarks.room [FOLDER]"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from benchmarks.startup import ROOMTRACK, peak_mb
from roomtrack import Box, Config, Person, Result, Signal
from roomtrack.room import Room

PLACES = {
    "zones": [
        {"name": "sofa", "points": [[0, 0.55], [0.4, 0.55], [0.4, 1], [0, 1]]},
        {"name": "table", "points": [[0.6, 0.6], [0.9, 0.6], [0.95, 0.8], [0.6, 0.8]]},
    ],
    "lines": [{"name": "middle", "points": [[0.5, 1], [0.5, 0.5]]}],
}
DAY_FRAMES = 24 * 3600 * 25


def update_us(settings, people, frames=2000):
    def result(index):
        listed = [Person(n + 1, Box((index + 40 * n) % 180, 60, 14, 55)) for n in range(people)]
        return Result("room", index, index / 25, (192, 144), Signal.OK, listed, None)

    def once():
        room, results = Room(Config(room=settings)), [result(index) for index in range(frames)]
        start = time.process_time()
        for each in results:
            room.update(each)
        return (time.process_time() - start) / frames * 1e6

    return min(once() for _ in range(5))


def write_day(path):
    """3,000 visits of about a minute, so two people at a time on average."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        for person, start in enumerate(np.sort(random.integers(1, DAY_FRAMES - 3000, 3000)), 1):
            steps = np.arange(random.integers(200, 2700))
            stops = np.repeat(random.uniform((20, 85), (170, 140), (3, 2)), 2, axis=0)
            route = np.vstack([(0, 110), stops, (192, 110)])
            x, y = (np.interp(steps, np.linspace(0, len(steps), len(route)), axis) for axis in route.T)
            rows = zip((start + steps).tolist(), (x - 7).tolist(), (y - 55).tolist(), strict=True)
            file.writelines(f"{frame},{person},{x:.2f},{y:.2f},14.00,55.00,1.00,-1,-1,-1\n" for frame, x, y in rows)


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def report_cost(folder):
    if not (folder / "day.txt").exists():
        write_day(folder / "day.txt")
    (folder / "places.yaml").write_text(yaml.safe_dump({"room": PLACES}))
    began_s = time.perf_counter()
    used_mb = peak_mb(folder, [*ROOMTRACK, "report", "day.txt", "--config", "places.yaml"])
    return Cost(time.perf_counter() - began_s, used_mb)


if __name__ == "__main__":
    for label, settings in ("no zones or lines", {}), ("two zones and a line", PLACES):
        times = ", ".join(f"{update_us(settings, people):.1f} µs for {people}" for people in (0, 1, 3, 20))
        print(f"Room.update with {label}: {times} people")
    with tempfile.TemporaryDirectory() as scratch:
        cost = report_cost(Path(sys.argv[1] if sys.argv[1:] else scratch))
    print(f"report on a day of tracks: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB")
