"""Examples from the `tune` clips."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.training.example import NOBODY, SIZE, Dice, Example, reframe
from benchmarks.training.folders import Clip, read_clips, read_tables

PLATE_FRAMES = 41
EMPTY_FRAMES = 25


class Moment(NamedTuple):
    frame: np.ndarray
    boxes: np.ndarray
    just_before: np.ndarray


class Reel(NamedTuple):
    moments: list[Moment]
    plate: np.ndarray
    """The room with as few people in it as the clip allows."""


class Filmed:
    """Every scene weighs the same. `folders` may hold labels.json, with boxes for more frames."""

    def __init__(self, footage: Path, folders: list[Path], dice: Dice) -> None:
        self._dice = dice
        more = read_tables(folders, "labels")
        scenes = defaultdict(list)
        for clip in read_clips(footage):
            scenes[clip.facts["scene"]].append(self._read(clip, more.get(clip.name, {})))
        self._scenes = list(scenes.values())

    def example(self) -> Example:
        dice = self._dice
        moments, plate = dice.choice(dice.choice(self._scenes))
        frame, boxes, just_before = dice.choice(moments)
        backgrounds = plate, moments[0].frame, dice.choice(moments).frame, just_before, frame
        background = dice.choices(backgrounds, [45, 12, 20, 13, 10])[0]
        gain = np.median((frame[::8, ::8, 1] + 8.0) / (background[::8, ::8, 1] + 8.0))
        size = np.array(frame.shape[1::-1])
        scale = (SIZE / size).max() * dice.scale(0.65, 1.3) * np.array([dice.scale(0.8, 1.25), 1])
        spare = SIZE - scale * size
        shift = spare * (dice.random(), dice.random()) + (dice.gauss(0, 10), dice.gauss(0, 6))
        return reframe([frame, cv2.convertScaleAbs(background, alpha=gain)], boxes, scale, shift)

    def _read(self, clip: Clip, more: dict[str, list]) -> Reel:
        frames, rate = clip.frames(), round(clip.facts["fps"])
        labels = clip.labels() | {int(number): np.array(boxes) for number, boxes in more.items()}
        if "present" in clip.facts:
            spans = clip.facts["present"] + clip.facts["unscored"]
            empty = [n for n in range(len(frames)) if not any(a - 2 * rate < n < b + 2 * rate for a, b in spans)]
            labels = dict.fromkeys(self._dice.sample(empty, min(EMPTY_FRAMES, len(empty))), NOBODY) | labels
        moments = [
            Moment(frames[number], labels[number], frames[max(number - self._dice.randint(1, rate), 0)])
            for number in sorted(labels)
        ]
        return Reel(moments, _plate(moments[:: len(moments) // PLATE_FRAMES + 1]))


def _plate(moments: list[Moment]) -> np.ndarray:
    stack = np.stack([moment.frame for moment in moments])
    covered = np.zeros(stack.shape, bool)
    for cover, moment in zip(covered, moments, strict=True):
        for left, top, right, bottom in moment.boxes[:, :4].clip(0).astype(int):
            cover[top : bottom + 1, left : right + 1] = True
    return np.ma.median(np.ma.array(stack, mask=covered & ~covered.all(0)), 0).filled().astype(np.uint8)
