"""A day of visits and mishaps through one tracker: `uv run python -m benchmarks.soak --help`."""

import resource
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import cv2
import numpy as np

from benchmarks.visits import visit
from roomtrack import Frame, Signal, Tracker, load_config
from roomtrack.drivers.demo import DemoRoom, Scene
from roomtrack.drivers.demo.crowd import mingle
from roomtrack.drivers.demo.outfits import random_outfit
from roomtrack.evaluation.boxes import BoxScores, score_boxes
from roomtrack.evaluation.tracks import Tracks

CHAPTER_S, CHAPTERS_AN_HOUR = 600, 6
VISIT_EVERY_S, GROUP_AT_S = 32, 520
BLIND_S = 6
CLOCK_FAULTS_S = (0.0, -5.0, 3600.0)
"""Once a chapter, a frame is stamped this long after the one before, and the clock runs on from there."""
MEMORY_GROWTH_MB, SLOWDOWN, HOTA_LOSS = 10, 1.25, 2.0


class Chapter(NamedTuple):
    visits: int
    frame_us: float
    scores: BoxScores
    left_behind: int


class Hour(NamedTuple):
    visits: int
    frame_us: float
    hota: float
    switches: int
    left_behind: int
    """People reported at the ends of chapters, when the room is empty."""
    peak_mb: float
    threads: int
    files: int


def script(seed: int, rate_hz: float, random: np.random.Generator) -> Scene:
    """Ten minutes of single visits and one group, which end with the room empty and lit as at the start."""
    scene = Scene(seed, rate_hz=rate_hz, duration_s=CHAPTER_S, dropped_share=0.02)
    scene.random = random
    for at_s in range(5, GROUP_AT_S - VISIT_EVERY_S + 1, VISIT_EVERY_S):
        visit(scene.person(random_outfit(random)), at_s, random)
    mingle(scene, [scene.person(random_outfit(random)).until(GROUP_AT_S) for _ in range(3)], seconds=20)
    for at_s in (random.uniform(0, 60, 5) + 100 * np.arange(5)).tolist():
        scene.change(at_s, float(random.choice([0, 30])), light=random.uniform(0.45, 1.15))
        scene.change(at_s, lamp=float(random.choice([0, 0, 0.4])))
    scene.change(at_s=570, light=1, lamp=0)
    return scene


class Soak:
    def __init__(self, seed: int, rate_hz: float, overrides: Sequence[str]) -> None:
        self._seed, self._rate_hz = seed, rate_hz
        usual = load_config(overrides=overrides)
        edited = load_config(overrides=[*overrides, f"detection.threshold={usual.detection.threshold * 1.05}"])
        self._configs = (usual, edited)
        self._tracker = Tracker(usual)
        self._tracker.prepare()
        self._start_s = 0.0

    def hour(self, story: int) -> Hour:
        """The same `story` gives the same hour."""
        random = np.random.default_rng([self._seed, story])
        chapters = [self._chapter(number, random) for number in range(CHAPTERS_AN_HOUR)]
        return Hour(
            visits=sum(each.visits for each in chapters),
            frame_us=mean(each.frame_us for each in chapters),
            hota=mean(each.scores.hota for each in chapters),
            switches=sum(each.scores.switches for each in chapters),
            left_behind=sum(each.left_behind for each in chapters),
            peak_mb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
            threads=threading.active_count(),
            files=len(list(Path("/dev/fd").iterdir())),
        )

    def _chapter(self, number: int, random: np.random.Generator) -> Chapter:
        room = DemoRoom(script(self._seed, self._rate_hz, random))
        reconfigure_at = random.integers(room.frame_count)
        truth, found, cost_s = [], [], 0.0
        for index, frame in enumerate(self._with_mishaps(room, CLOCK_FAULTS_S[number % 3], random)):
            if index == reconfigure_at:
                self._tracker.reconfigure(self._configs[number % 2])
            started_s = time.thread_time()
            people = self._tracker.process(frame).people
            cost_s += time.thread_time() - started_s
            if index % round(self._rate_hz) == 0 and frame.signal is Signal.OK:
                truth.append(room.truth(index).people)
                found.append(people)
        scores = score_boxes(Tracks.from_people(truth), Tracks.from_people(found), every=1)
        return Chapter(len(room.scene.actors), 1e6 * cost_s / room.frame_count, scores, len(people))

    def _with_mishaps(self, room: DemoRoom, clock_fault_s: float, random: np.random.Generator) -> Iterator[Frame]:
        blind_from_s = random.uniform(0, GROUP_AT_S)
        fault_at, last_s = random.integers(1, room.frame_count // 2), 0.0
        for index, frame in enumerate(room):
            if index == fault_at:
                self._start_s += clock_fault_s - (frame.time - last_s)
            last_s = frame.time
            if 0 <= frame.time - blind_from_s < BLIND_S:
                frame = Frame(np.zeros_like(frame.image), frame.time, Signal.DISCONNECTED)
            yield replace(frame, time=self._start_s + frame.time)
        self._start_s += CHAPTER_S


def faults(first: Hour, last: Hour) -> list[str]:
    checks = {
        "memory grew": last.peak_mb > first.peak_mb + MEMORY_GROWTH_MB,
        "threads or files were left open": last.threads > first.threads or last.files > first.files,
        "frames became slower": last.frame_us > SLOWDOWN * first.frame_us,
        "accuracy fell": last.hota < first.hota - HOTA_LOSS,
        "the room did not end empty": last.left_behind > 0,
    }
    return [fault for fault, happened in checks.items() if happened]


@click.command()
@click.option("--hours", type=click.IntRange(2), default=24, show_default=True)
@click.option("--rate", "rate_hz", type=click.FloatRange(1), default=5.0, show_default=True, help="Frames a second.")
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
def main(hours: int, rate_hz: float, seed: int, overrides: Sequence[str]) -> None:
    """Replay synthetic hours with changing light, dropped frames, new settings, lost signal and a faulty clock.

    The last hour repeats the first, so that the two can be compared. Boxes are scored once a second.
    """
    cv2.setNumThreads(1)
    soak, played = Soak(seed, rate_hz, overrides), []
    click.echo("".join(f"{name:>12}" for name in ("hour", *Hour._fields)))
    for number in range(hours):
        played.append(soak.hour(story=number % (hours - 1)))
        click.echo("".join(f"{round(value, 1):>12}" for value in (number + 1, *played[-1])))
    if found := faults(played[0], played[-1]):
        raise click.ClickException(f"By the last hour, {'; '.join(found)}.")
    click.echo(f"Steady after {sum(hour.visits for hour in played)} visits.")


if __name__ == "__main__":
    main()
