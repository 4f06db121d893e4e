"""The part of a blob that has one owner."""

from dataclasses import dataclass
from typing import Self

Edges = tuple[float, float, float, float]
"""Left, top, right and bottom, in working pixels."""


@dataclass(slots=True)
class Piece:
    """A row of `kernels.sharing`'s table. `moving` and `firm` count pixels, as `area` does."""

    owner: int
    blob: int
    area: int
    moving: int
    left: int
    top: int
    right: int
    bottom: int
    firm: int
    sum_x: float
    sum_y: float

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def edges(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.right, self.bottom

    def union_size(self, other: Self) -> tuple[int, int]:
        width = max(self.right, other.right) - min(self.left, other.left)
        return width, max(self.bottom, other.bottom) - min(self.top, other.top)

    def join(self, other: Self) -> None:
        self.area += other.area
        self.moving += other.moving
        self.firm += other.firm
        self.sum_x += other.sum_x
        self.sum_y += other.sum_y
        self.left, self.top = min(self.left, other.left), min(self.top, other.top)
        self.right, self.bottom = max(self.right, other.right), max(self.bottom, other.bottom)


def share_inside(inner: Edges, outer: Edges) -> float:
    left, top, right, bottom = inner
    width, height = min(right, outer[2]) - max(left, outer[0]), min(bottom, outer[3]) - max(top, outer[1])
    return width * height / ((right - left) * (bottom - top)) if width > 0 and height > 0 else 0.0
