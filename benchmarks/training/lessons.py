"""Batches of examples, in which the network's mistakes come round again."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.training.collage import Collage
from benchmarks.training.example import Dice, Example
from benchmarks.training.exposure import Exposure
from benchmarks.training.filmed import Filmed
from benchmarks.training.framing import CROP_SIZES, Framing, Shown
from benchmarks.training.network import make_targets
from benchmarks.training.rendered import render_examples

POOL = 3000
RENDERED_SCENES = 240
MOST_SHOWINGS = 5
EASY_SHARE, HOPELESS_SHARE = 0.25, 0.04
SUSPECT_SCORE = 0.3


@dataclass
class Lesson:
    example: Example
    showings: int = 0
    suspect: np.ndarray | None = None


class Lessons:
    def __init__(self, folders: list[Path], footage: Path | None, seed: int) -> None:
        self._dice = dice = Dice(seed)
        self._exposure, self._framing, self._collage = Exposure(dice), Framing(dice), Collage(folders, dice)
        self._rendered = [example for _ in range(RENDERED_SCENES) for example in render_examples(dice)]
        self._sources = {self._collage.room: 62, self._collage.photograph: 22, self._render: 7}
        if footage:
            self._filmed = Filmed(footage, folders, dice)
            self._sources[self._film] = 20
        self._pool = [self._new_lesson() for _ in range(POOL)]
        self._shown: dict[int, Shown] = {}

    def batch(self, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The network's inputs, its targets, and where people are seen."""
        crop_size, self._shown = self._dice.choice(CROP_SIZES), {}
        for place in self._dice.sample(range(POOL), size):
            lesson = self._pool[place]
            self._shown[place] = self._framing.show(self._exposure.expose(lesson.example), crop_size, lesson.suspect)
        batch = [
            (shown.patches, make_targets(shown.boxes, shown.decoys, shown.people.shape), shown.people)
            for shown in self._shown.values()
        ]
        return tuple(map(np.stack, zip(*batch, strict=True)))

    def mark(self, losses: np.ndarray, suspects: np.ndarray) -> None:
        """Replace what the last batch showed to be easy or hopeless, for its number of people."""
        losses = losses / np.sqrt([0.1 + shown.boxes[:, 4].sum() for shown in self._shown.values()])
        easy, hopeless = np.quantile(losses, [EASY_SHARE, 1 - HOPELESS_SHARE])
        for (place, shown), loss, suspect in zip(self._shown.items(), losses, suspects, strict=True):
            lesson = self._pool[place]
            lesson.showings += 1
            lesson.suspect = shown.in_example(suspect[:4]) if suspect[4] > SUSPECT_SCORE else None
            if loss > hopeless or (loss < easy and lesson.suspect is None) or lesson.showings == MOST_SHOWINGS:
                self._pool[place] = self._new_lesson()

    def _new_lesson(self) -> Lesson:
        return Lesson(self._dice.weighted(self._sources)())

    def _render(self) -> Example:
        return self._dice.choice(self._rendered)

    def _film(self) -> Example:
        example = self._filmed.example()
        return self._collage.populate(example, self._dice.choice([0, 0, 1, 2])) if self._dice.chance(0.5) else example
