"""What is really in a frame. The tracker never sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from roomtrack.drivers.demo.camera import Spot
from roomtrack.drivers.demo.layout import BACK_WALL_Y
from roomtrack.drivers.demo.sprites import HALF, Sprite
from roomtrack.drivers.demo.stage import Stage
from roomtrack.drivers.frame import Image, Size

Box = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class TruePerson:
    id: int
    box: Box
    """Left, top, width and height in pixels from 0: the whole figure, hidden or not, clipped to the picture."""
    visible: float
    """The share of the figure within the picture that nothing hides."""
    floor_m: Spot
    inside: bool
    """Wholly within the picture, and on this side of the door."""
    touching: tuple[int, ...]
    """The ids of those whose boxes overlap this one."""


@dataclass(frozen=True, slots=True)
class Truth:
    time: float
    people: list[TruePerson]
    """Everyone in the picture, seen or hidden, but for those who have gone through the door and out of sight."""
    owners: NDArray[np.uint16]
    """The id of the person seen at each pixel, or 0."""

    @property
    def mask(self) -> Image:
        """255 where a person is seen. Shadows, reflections, things and cats are 0."""
        return (self.owners > 0).view(np.uint8) * np.uint8(255)


def find_truth(stage: Stage, time_s: float, sprites: Sequence[tuple[int, Spot, Sprite]], shift: Spot) -> Truth:
    """`sprites` run from far to near, each with its person's id or 0. `shift` is the picture's, in pixels."""
    owners = np.zeros(stage.camera.size[::-1], np.uint16)
    for identity, _, sprite in sprites:
        owners[sprite.area][sprite.cover >= HALF] = identity
    seen = {}
    for identity, spot, sprite in sprites:
        if identity and (box := _box(stage, sprite, shift)):
            visible = _visible_share(sprite, owners[sprite.area] == identity)
            if visible or spot[1] < BACK_WALL_Y:
                seen[identity] = (box, visible, spot)
    people = []
    for identity, (box, visible, spot) in sorted(seen.items()):
        inside = spot[1] < BACK_WALL_Y and _within(box, stage.camera.size)
        touching = tuple(who for who, other in seen.items() if who != identity and _touch(box, other[0]))
        people.append(TruePerson(identity, box, visible, spot, inside, touching))
    if any(shift):
        move = np.array([[1, 0, shift[0]], [0, 1, shift[1]]])
        owners = np.asarray(cv2.warpAffine(owners, move, stage.camera.size, flags=cv2.INTER_NEAREST), np.uint16)
    return Truth(time_s, people, owners)


def _box(stage: Stage, sprite: Sprite, shift: Spot) -> Box | None:
    x, y, width, height = (samples / stage.fineness for samples in cv2.boundingRect(sprite.whole))
    x, y = x + sprite.area[1].start + shift[0], y + sprite.area[0].start + shift[1]
    left, top = max(x, 0.0), max(y, 0.0)
    right, bottom = min(x + width, stage.camera.size[0]), min(y + height, stage.camera.size[1])
    return (left, top, right - left, bottom - top) if right > left and bottom > top else None


def _within(box: Box, size: Size) -> bool:
    return all(0 < box[axis] < size[axis] - box[axis + 2] for axis in (0, 1))


def _touch(a: Box, b: Box) -> bool:
    return all(-b[axis + 2] < b[axis] - a[axis] < a[axis + 2] for axis in (0, 1))


def _visible_share(sprite: Sprite, seen: NDArray[np.bool_]) -> float:
    whole = cv2.resize(sprite.whole, seen.shape[::-1], interpolation=cv2.INTER_AREA) >= HALF
    return min(int(np.count_nonzero(seen)) / max(int(np.count_nonzero(whole)), 1), 1.0)
