"""Batches of examples, in which the network's mistakes come round again."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.training.collage import Collage
from benchmarks.training.example import Dice, Example
from benchmarks.training.exposure import Exposure
from benchmarks.training.filmed import Filmed
from benchmarks.training.framing import CROP_SIZES, Framing
from benchmarks.training.network import make_targets
from benchmarks.training.rendered import render_examples

POOL = 3000
RENDERED_SCENES = 240
MOST_SHOWINGS = 5
EASY_SHARE, HOPELESS_SHARE = 0.25, 0.04


@dataclass
class Lesson:
    example: Example
    showings: int = 0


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
        self._shown: list[int] = []
        self._people: list[float] = []

    def batch(self, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The network's inputs, its targets, and where people are seen."""
        self._shown = self._dice.sample(range(POOL), size)
        crop_size = self._dice.choice(CROP_SIZES)
        examples = (self._exposure.expose(self._pool[place].example) for place in self._shown)
        patches, boxes, seen = zip(*(self._framing.show(example, crop_size) for example in examples), strict=True)
        self._people = [each[:, 4].sum() for each in boxes]
        return np.stack(patches), np.stack([make_targets(each, seen[0].shape) for each in boxes]), np.stack(seen)

    def mark(self, losses: np.ndarray) -> None:
        """Replace what the last batch showed to be easy or hopeless, for its number of people."""
        lessons = [self._pool[place] for place in self._shown]
        losses = losses / np.sqrt(np.add(0.1, self._people))
        easy, hopeless = np.quantile(losses, [EASY_SHARE, 1 - HOPELESS_SHARE])
        for place, lesson, loss in zip(self._shown, lessons, losses, strict=True):
            lesson.showings += 1
            if not easy < loss < hopeless or lesson.showings == MOST_SHOWINGS:
                self._pool[place] = self._new_lesson()

    def _new_lesson(self) -> Lesson:
        return Lesson(self._dice.weighted(self._sources)())

    def _render(self) -> Example:
        return self._dice.choice(self._rendered)

    def _film(self) -> Example:
        example = self._filmed.example()
        return self._collage.populate(example, self._dice.choice([0, 0, 1, 2])) if self._dice.chance(0.5) else example
