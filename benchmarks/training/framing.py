"""The crop of an example that the network is shown, chosen much as the product chooses its own."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.training.example import HEIGHT, SIZE, WIDTH, Dice, Example, cut_boxes
from roomtrack.config.sections.segmentation import ColourSettings
from roomtrack.detection.crops import BODY_PX, MOST_ZOOM, Crop
from roomtrack.kernels.pixels import encoding, resampling
from roomtrack.kernels.support.compiler import prepare
from roomtrack.segmentation.colour_space import WorkingSpace

CROP_SIZES = (88, 152), (104, 144), (80, 120), (128, 128), (120, 96), (152, 120), (192, 144), (72, 104), (96, 128)
"""Each batch has one. They all show the same mixture of scales, so that the batches' statistics agree."""
UNSCALED = 0.22
"""The share that is shown as in a look at the whole picture."""


class Shown(NamedTuple):
    patches: np.ndarray
    boxes: np.ndarray
    decoys: np.ndarray
    people: np.ndarray
    """The share of each square that shows people, or -1 if that is not known."""
    scale: np.ndarray
    shift: np.ndarray
    """From the example's pixels to the crop's. A negative scale mirrors."""

    def in_example(self, corners: np.ndarray) -> np.ndarray:
        return np.sort((corners.reshape(2, 2) - self.shift) / self.scale, 0).ravel()


class Framing:
    def __init__(self, dice: Dice) -> None:
        prepare(encoding, resampling)
        self._dice, self._space = dice, WorkingSpace(ColourSettings())

    def show(self, example: Example, size: tuple[int, int], suspect: np.ndarray | None = None) -> Shown:
        """`suspect` is a box that the network took for a person, and so the product would look there again."""
        crop, mirrored = self._choose(example, np.array(size), suspect), self._dice.chance(0.5)
        squares = tuple(side // encoding.PATCH_PX for side in size)
        patches = np.empty((*squares[::-1], encoding.CHANNELS), np.uint8)
        pictures = (self._space.planes(each) for each in (example.frame, example.background))
        encoding.encode_patches(*(crop.cut(each, mirrored=mirrored) for each in pictures), patches)
        left, right = (crop.right, crop.left) if mirrored else (crop.left, crop.right)
        scale = np.divide(size, (right - left, crop.bottom - crop.top))
        shift = -scale * (left, crop.top)
        order = [2, 1, 0, 3, 4] if mirrored else slice(None)
        boxes, decoys = (cut_boxes(each[:, order], scale, shift, size) for each in (example.boxes, example.decoys))
        people = np.full(squares[::-1], -1, np.float32)
        if example.people is not None:
            part = crop.cut(example.people[None], mirrored=mirrored)[0]
            people[:] = cv2.resize(part, squares, interpolation=cv2.INTER_AREA) / 255
        return Shown(patches, boxes, decoys, people, scale, shift)

    def _choose(self, example: Example, size: np.ndarray, corners: np.ndarray | None) -> Crop:
        dice, people = self._dice, example.boxes[example.boxes[:, 4] > 0, :4]
        if corners is None and len(example.decoys) and dice.chance(0.3 if len(people) else 0.75):
            corners = dice.choice(example.decoys)[:4]
        if corners is None and len(people) and dice.chance(0.93):
            corners = dice.choice(people)
        if corners is None:
            centre, sides, zoom = self._changed_place(example), np.full(2, 25), dice.scale(0.9, MOST_ZOOM)
        else:
            sides = (corners[2:] - corners[:2]).clip(1)
            centre, zoom = corners[:2] + sides / 2, BODY_PX * dice.scale(0.55, 1.3) / math.sqrt(sides.prod())
            zoom = min(zoom, (size / sides).min() * dice.uniform(0.72, 0.95), MOST_ZOOM * dice.uniform(0.7, 1.1))
        zoom = dice.scale(0.85, 1.15) if dice.chance(UNSCALED) else zoom
        shown = (size / max(zoom, (size / SIZE).max())).round().astype(int)
        play = abs(shown - sides) * (dice.uniform(-0.4, 0.4), dice.uniform(-0.4, 0.4))
        left, top = (centre + play - shown / 2).clip(0, SIZE - shown).astype(int).tolist()
        return Crop(left, top, left + int(shown[0]), top + int(shown[1]), tuple(size.tolist()))

    def _changed_place(self, example: Example) -> np.ndarray:
        """The product looks wherever something differs from the background, which is where pets and shadows are."""
        change = cv2.resize(cv2.absdiff(example.frame, example.background)[..., 1], (WIDTH // 8, HEIGHT // 8))
        (place,) = self._dice.choices(range(change.size), ((change.ravel() + 1.0) ** 2).tolist())
        return 8 * np.array(divmod(place, WIDTH // 8)[::-1]) + 4
