"""One training example, and the chance that all of them are made by."""

import math
import random
from dataclasses import dataclass, field

import cv2
import numpy as np

WIDTH, HEIGHT = SIZE = 192, 144
NOBODY = np.zeros((0, 5), np.float32)


@dataclass
class Example:
    frame: np.ndarray
    background: np.ndarray
    boxes: np.ndarray
    """Left, top, right, bottom, and 0 for someone who need not be found."""
    people: np.ndarray | None = None
    """255 where a person is seen, if that is known."""
    decoys: np.ndarray = field(default_factory=NOBODY.copy)
    """Boxes of the pets and things that were pasted in."""


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, least: float, most: float) -> float:
        """Even on a logarithmic scale."""
        return math.exp(self.uniform(math.log(least), math.log(most)))

    def weighted(self, weights: dict) -> object:
        return self.choices(list(weights), list(weights.values()))[0]

    def stretch(self) -> float:
        """How much wider than life things look, through a wide lens or in a picture that was saved out of shape."""
        return self.weighted({1.0: 80, 0.75: 12, 1.3: 8}) * self.scale(0.9, 1.1)


def reframe(pictures: list[np.ndarray], boxes: np.ndarray, scale: np.ndarray, shift: np.ndarray) -> Example:
    """Zoom and move a frame and its background."""
    move = np.column_stack([np.diag(scale), shift + (scale - 1) / 2])
    frame, *background = (cv2.warpAffine(each, move, SIZE, borderMode=cv2.BORDER_REPLICATE) for each in pictures)
    return Example(frame, background[0] if background else frame.copy(), cut_boxes(boxes, scale, shift, SIZE))


def cut_boxes(boxes: np.ndarray, scale: np.ndarray, shift: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Zoom and move them into a picture of `size`. Whoever is left mostly outside need not be found."""
    whole = boxes[:, :4] * np.tile(scale, 2) + np.tile(shift, 2)
    seen = whole.clip(0, size * 2)
    area, whole_area = ((each[:, 2:] - each[:, :2]).prod(1) for each in (seen, whole))
    needed = boxes[:, 4] * (area > 0.25 * whole_area) * (area > 20)
    return np.column_stack([seen, needed])[area > 4].astype(np.float32)
