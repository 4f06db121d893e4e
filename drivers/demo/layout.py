"""The room's plan: its walls and furniture as blocks, and the places that scripts name."""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from roomtrack.drivers.demo.camera import Position, Spot

Colour = tuple[int, int, int]
"""Blue, green, red."""
Span = tuple[float, float]


@dataclass(frozen=True)
class Block:
    x: Span
    y: Span
    z: Span
    colour: Colour
    finish: str = "paint"

    @property
    def corners(self) -> list[Position]:
        return list(product(self.x, self.y, self.z))

    def distance_m(self, spot: Spot) -> float:
        """From `spot` to the block's footprint."""
        x, y = spot
        return math.hypot(max(self.x[0] - x, 0, x - self.x[1]), max(self.y[0] - y, 0, y - self.y[1]))


class Seat(NamedTuple):
    front: Spot
    """Where someone stands before sitting down."""
    hips: Spot


BACK_WALL_Y, SIDE_WALLS_FROM_Y = 7.0, 4.6
DOOR_X, DOOR_HEIGHT_M = (-0.15, 0.85), 2.05
RUG_X, RUG_Y = (-1.5, 1.5), (3.2, 4.6)
SCREEN_X, SCREEN_Y, SCREEN_Z = (1.5, 2.9), 6.93, (0.95, 1.75)
WALL_COLOUR = (176, 196, 204)

# A way in runs from out of sight to the room.
LEFT: tuple[Spot, ...] = ((-3.7, 3.8),)
RIGHT: tuple[Spot, ...] = ((3.7, 3.8),)
DOOR: tuple[Spot, ...] = ((1.55, 7.65), (0.35, 7.65), (0.35, 6.4))
SOFA_SEAT = Seat(front=(-1.3, 4.7), hips=(-1.3, 5.4))
BEHIND_SOFA = (-1.5, 6.25)
BEHIND_TABLE = (1.9, 5.95)

_WHITE, _OAK, _WALNUT, _BLACK = (222, 228, 230), (92, 140, 182), (50, 74, 108), (34, 32, 32)

WALLS = (
    Block((-3.5, DOOR_X[0]), (7.0, 7.12), (0, 3.2), WALL_COLOUR),
    Block((DOOR_X[1], 3.5), (7.0, 7.12), (0, 3.2), WALL_COLOUR),
    Block(DOOR_X, (7.0, 7.12), (DOOR_HEIGHT_M, 3.2), WALL_COLOUR),
    Block((-3.5, -3.4), (SIDE_WALLS_FROM_Y, 7.0), (0, 3.2), WALL_COLOUR),
    Block((3.4, 3.5), (SIDE_WALLS_FROM_Y, 7.0), (0, 3.2), WALL_COLOUR),
    Block((-3.5, 3.5), (8.3, 8.4), (0, 3.2), (128, 138, 134)),
)

FITTINGS = (
    Block((-3.4, -0.23), (6.98, 7.0), (0, 0.12), _WHITE),
    Block((0.93, 3.4), (6.98, 7.0), (0, 0.12), _WHITE),
    Block((-3.4, -3.38), (SIDE_WALLS_FROM_Y, 7.0), (0, 0.12), _WHITE),
    Block((3.38, 3.4), (SIDE_WALLS_FROM_Y, 7.0), (0, 0.12), _WHITE),
    Block((-0.23, -0.14), (6.96, 7.13), (0, 2.13), _WHITE),
    Block((0.84, 0.93), (6.96, 7.13), (0, 2.13), _WHITE),
    Block((-0.23, 0.93), (6.96, 7.13), (2.04, 2.13), _WHITE),
    Block(RUG_X, RUG_Y, (0, 0.004), (112, 122, 132), "cloth"),
    Block((-1.38, 1.38), (3.32, 4.48), (0, 0.005), (146, 158, 166), "cloth"),
    Block((1.45, 2.95), (6.94, 7.0), (0.9, 1.8), _BLACK),
    Block((-1.95, -0.75), (6.96, 7.0), (1.35, 2.15), _WALNUT, "wood"),
    Block((-1.89, -0.81), (6.95, 7.0), (1.41, 2.09), (170, 165, 160), "art"),
    Block((-3.3, -2.35), (6.75, 7.0), (0, 2.0), _OAK, "wood"),
    *(
        Block((-3.25, -2.4), (6.74, 7.0), (z, z + 0.31), (120, 120, 130), "books")
        for z in (0.1, 0.48, 0.86, 1.24, 1.62)
    ),
    Block((-3.4, -3.37), (5.3, 6.5), (0.95, 2.3), _WHITE),
    *(Block((-3.4, -3.36), (y, y + 0.5), (1.02, 2.23), (330, 305, 270)) for y in (5.37, 5.93)),
)


def table(height_m: float = 0.76) -> tuple[Block, ...]:
    top = height_m - 0.04
    legs = (Block((x, x + 0.06), (y, y + 0.06), (0, top), _WALNUT, "wood") for x in (1.2, 2.54) for y in (4.95, 5.5))
    return (
        *legs,
        Block((1.2, 2.6), (4.95, 5.56), (top - 0.08, top), _WALNUT, "wood"),
        Block((1.15, 2.65), (4.9, 5.6), (top, height_m), (66, 98, 140), "wood"),
        Block((2.1, 2.4), (5.05, 5.28), (height_m, height_m + 0.04), (130, 84, 50)),
        Block((1.4, 1.62), (5.0, 5.3), (height_m, height_m + 0.005), _WHITE),
    )


SOFA = (
    Block((-2.6, -0.6), (5.0, 5.85), (0.05, 0.3), (98, 92, 58), "cloth"),
    Block((-2.6, -0.6), (5.68, 5.85), (0.3, 0.95), (104, 98, 62), "cloth"),
    *(Block((x, x + 0.18), (5.0, 5.7), (0.3, 0.62), (110, 104, 66), "cloth") for x in (-2.6, -0.78)),
    *(Block((x, x + 0.79), (4.97, 5.6), (0.31, 0.44), (124, 118, 76), "cloth") for x in (-2.41, -1.58)),
    *(Block((x, x + 0.79), (5.56, 5.68), (0.45, 0.9), (128, 122, 80), "cloth") for x in (-2.41, -1.58)),
    Block((-2.38, -2.0), (5.44, 5.56), (0.44, 0.78), (90, 170, 205), "cloth"),
)
FURNITURE = (*SOFA, *table())
