"""The crop of an example that the network is shown, chosen much as the product chooses its own."""

import math

import cv2
import numpy as np

from benchmarks.training.example import HEIGHT, SIZE, WIDTH, Dice, Example, cut_boxes
from roomtrack.config.sections.segmentation import ColourSettings
from roomtrack.detection.crops import BODY_PX, MOST_ZOOM, Crop
from roomtrack.kernels.pixels import encoding
from roomtrack.kernels.support.compiler import prepare
from roomtrack.segmentation.colour_space import WorkingSpace

CROP_SIZES = (88, 152), (104, 144), (80, 120), (128, 128), (120, 96), (152, 120), (192, 144)
"""Each batch has one. They all show the same mixture of scales, so that the batches' statistics agree."""
UNSCALED = 0.22
"""The share that is shown as in a look at the whole picture."""


class Framing:
    def __init__(self, dice: Dice) -> None:
        prepare(encoding)
        self._dice, self._space = dice, WorkingSpace(ColourSettings())

    def show(self, example: Example, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The network's input, the boxes in it, and the share of each square that shows people, or -1 if unknown."""
        crop, squares = self._choose(example, np.array(size)), tuple(side // encoding.PATCH_PX for side in size)
        patches = np.empty((*squares[::-1], encoding.CHANNELS), np.uint8)
        pictures = (crop.cut(self._space.planes(each)) for each in (example.frame, example.background))
        encoding.encode_patches(*pictures, patches)
        scale = np.divide(size, (crop.right - crop.left, crop.bottom - crop.top))
        boxes = cut_boxes(example.boxes, scale, -scale * (crop.left, crop.top), size)
        if example.people is None:
            return patches, boxes, np.full(squares[::-1], -1, np.float32)
        people = cv2.resize(crop.cut(example.people[None])[0], squares, interpolation=cv2.INTER_AREA)
        return patches, boxes, people / np.float32(255)

    def _choose(self, example: Example, size: np.ndarray) -> Crop:
        dice, people = self._dice, example.boxes[example.boxes[:, 4] > 0, :4]
        if len(people) and dice.chance(0.85):
            corners = dice.choice(people)
            sides = corners[2:] - corners[:2]
            centre, zoom = corners[:2] + sides / 2, BODY_PX * dice.scale(0.55, 1.3) / math.sqrt(sides.prod())
            zoom = min(zoom, (size / sides).min() * dice.uniform(0.72, 0.95), MOST_ZOOM * dice.uniform(0.7, 1.1))
        else:
            centre, sides, zoom = self._changed_place(example), np.full(2, 25), dice.scale(1, MOST_ZOOM)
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
