"""What the tracker's parameters are tried on: the `tune` clips, scenes of the demo room, and rooms with an intruder."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.training.collage import Sprite
from benchmarks.training.cut_outs import make_shape, read_cut_outs
from benchmarks.training.example import Dice
from benchmarks.training.folders import Clip, read_clips
from benchmarks.training.throngs import Layer, measure_depths, throng
from benchmarks.visits import visit
from roomtrack import Tracker
from roomtrack.drivers.demo import DemoRoom, Scene
from roomtrack.drivers.demo.camera import HIGH, OVERHEAD, WALL
from roomtrack.drivers.demo.crowd import mingle
from roomtrack.drivers.demo.outfits import DISTINCT, SIMILAR, random_outfit
from roomtrack.evaluation.boxes import score_boxes
from roomtrack.evaluation.tracks import Tracks, with_new_ids_on_return

LAYERS = Layer(True, True, (2, 0, 1)), Layer(True, False, (1, 2, 0))
THRONG_LABELS = 100
"""A clip of several people becomes a crowd as well, if it has this many labelled frames."""
DEMO_SEED, DEMO_RATE_HZ = 500_000, 12.5
INTRUDERS, INTRUDER_FRAMES, INTRUDER_RATE_HZ = 24, 80, 8


@dataclass
class Trial:
    group: str
    """Every group weighs the same: a real scene, or a kind of made one."""
    frames: list[np.ndarray]
    rate_hz: float
    truth: np.ndarray
    """MOTChallenge rows."""
    labelled: list[int]
    same_id_on_return: bool = True

    @classmethod
    def of(cls, clip: Clip, frames: list[np.ndarray]) -> "Trial":
        facts = clip.facts
        return cls(facts["scene"], frames, facts["fps"], clip.truth(), facts["labelled"], facts["same_id_on_return"])

    def score(self, tracker: Tracker) -> dict[str, float]:
        found = Tracks.from_people(
            tracker.update(image, n / self.rate_hz).people for n, image in enumerate(self.frames)
        )
        counts = [
            np.bincount(frames.astype(int), minlength=len(self.frames) + 1)[self.labelled]
            for frames in (self.truth[self.truth[:, 6] > 0, 0], found.frames, self.truth[:, 0])
        ]
        scores = {"count": 100 * np.mean((counts[0] <= counts[1]) & (counts[1] <= counts[2]))}
        if counts[0].any():
            if not self.same_id_on_return:
                found = with_new_ids_on_return(found, self.frames[0].shape[1::-1], self.rate_hz)
            boxes = score_boxes(
                Tracks.from_rows(self.truth - [0, 0, 1, 1, 0, 0, 0]),
                found.where(np.isin(found.frames, self.labelled)),
                every=1,
            )
            scores |= {"HOTA": boxes.hota, "IDF1": boxes.idf1}
        return scores


def list_trials(footage: Path, folders: list[Path]) -> list[Trial]:
    clips = [(clip, clip.frames()) for clip in read_clips(footage)]
    filmed = [trial for clip, frames in clips for trial in _filmed(clip, frames)]
    return filmed + list(_rendered()) + list(_intruders(clips, folders))


def _filmed(clip: Clip, frames: list[np.ndarray]) -> Iterator[Trial]:
    """Forwards, and if it is short, backwards too, which starts with someone already seated or lying."""
    facts, truth = clip.facts, clip.truth()
    yield Trial.of(clip, frames)
    if "present" not in facts and facts["group"] != "far":
        backwards = np.c_[len(frames) + 1 - truth[:, 0], truth[:, 1:]]
        labelled = [len(frames) + 1 - frame for frame in facts["labelled"]]
        yield Trial(facts["scene"], frames[::-1], facts["fps"], backwards, labelled, facts["same_id_on_return"])
    if facts["group"] == "several" and len(facts["labelled"]) >= THRONG_LABELS:
        depths, labelled = measure_depths(clip, frames), [n + 1 - facts["labelled"][0] for n in facts["labelled"]]
        for number, layers in enumerate([LAYERS[:1], LAYERS[1:], LAYERS]):
            pictures, rows = throng(clip, frames, depths, layers)
            yield Trial(f"throng {number}", pictures, facts["fps"], rows, labelled, facts["same_id_on_return"])


def _rendered() -> Iterator[Trial]:
    crowds = [(WALL, DISTINCT), (WALL, SIMILAR[:3]), (OVERHEAD, DISTINCT), (HIGH, None)]
    for seed, (view, outfits) in enumerate(crowds, DEMO_SEED):
        scene = Scene(seed, rate_hz=DEMO_RATE_HZ, view=view, furniture=())
        outfits = outfits or [random_outfit(scene.random) for _ in range(8)]
        mingle(scene, [scene.person(outfit) for outfit in outfits], seconds=25)
        yield _from_scene(f"crowd {seed % 2}", scene)
    scene, clock_s = Scene(DEMO_SEED - 1, rate_hz=DEMO_RATE_HZ), 0.0
    visitors = [scene.person(random_outfit(scene.random)) for _ in range(6)]
    for number in [0, 1, 0, 2, 3, 1, 4, 2, 5, 3]:
        visit(visitors[number], clock_s + scene.random.uniform(0, 3), scene.random)
        clock_s = visitors[number].clock_s
    yield _from_scene("visits", scene)


def _from_scene(group: str, scene: Scene) -> Trial:
    frames, rows = [], []
    for number, (frame, truth) in enumerate(DemoRoom(scene).with_truth(), 1):
        frames.append(frame.image)
        for person in truth.people if number % 4 == 0 else ():
            left, top, width, height = person.box
            rows.append((number, person.id, left + 1, top + 1, width, height, person.inside))
    return Trial(group, frames, scene.rate_hz, np.array(rows, float), list(range(4, len(frames) + 1, 4)))


def _intruders(clips: list[tuple[Clip, list[np.ndarray]]], folders: list[Path]) -> Iterator[Trial]:
    """A pet, a thing or a shape comes into an empty room, and stays."""
    dice, things = Dice(0), read_cut_outs(folders, "things")
    pets = [thing for name, thing in things.items() if name.startswith(("cat_", "dog_"))]
    rooms = [
        frames[frame - 1] for clip, frames in clips for frame in set(clip.facts["labelled"]) - set(clip.truth()[:, 0])
    ]
    rooms = [room for room in rooms if room.mean() > 40]
    for number in range(INTRUDERS):
        room = dice.choice(rooms)
        picture = (dice.choice(pets), dice.choice(pets), dice.choice([*things.values()]), make_shape(room, dice))[
            number % 4
        ].picture
        scale = dice.uniform(20, 55) / max(picture.shape[:2])
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        top, stop = dice.randrange(110, 145) - len(picture), dice.uniform(50, 150)
        frames = [room.copy() for _ in range(INTRUDER_FRAMES)]
        for index, frame in enumerate(frames):
            Sprite(picture, round(min(4 * index - 70, stop)), top + index % 2, False).paste(frame)
        yield Trial(f"intruders {number % 3}", frames, INTRUDER_RATE_HZ, np.zeros((0, 7)), list(range(1, len(frames))))
