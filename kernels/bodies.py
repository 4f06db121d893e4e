"""People as the kernels see them: a box, a silhouette on a grid, and a table of colours for each band of the body."""

from roomtrack.kernels.arrays import Bytes3, Doubles2, Floats2, Floats3
from roomtrack.kernels.compiler import helper

X, Y, WIDTH, HEIGHT, REACH, SPREAD, SLOT, STALE, CROWDED, WEIGHT, GATE, FIELDS = range(12)
"""The columns of a table of bodies. X and Y are the centre, SPREAD is how far off it may be, and SLOT is the index of
the silhouette and colours. WEIGHT scales its claim on pixels, and `share_pixels` explains the rest."""
SHAPE_ROWS, SHAPE_COLUMNS = 16, 8
BANDS, LEVELS = 4, 8
BINS = LEVELS**3
STRAY = 0.004
"""The likelihood of a colour that nobody is known to wear."""


@helper
def colour_bin(planes: Bytes3, levels: Floats2, y: int, x: int) -> int:
    """`levels`, (3, 256), places each plane's values from 0 to just under LEVELS - 1."""
    first, second = int(levels[0, planes[0, y, x]] + 0.5), int(levels[1, planes[1, y, x]] + 0.5)
    return (first * LEVELS + second) * LEVELS + int(levels[2, planes[2, y, x]] + 0.5)


@helper
def cover_at(bodies: Doubles2, shapes: Floats3, body: int, y: int, x: int) -> tuple[float, int]:
    """How likely `body` is to cover a pixel, which falls off fast outside its box, and the band that would."""
    across = ((x + 0.5 - bodies[body, X]) / bodies[body, WIDTH] + 0.5) * SHAPE_COLUMNS
    down = ((y + 0.5 - bodies[body, Y]) / bodies[body, HEIGHT] + 0.5) * SHAPE_ROWS
    column, row = min(max(int(across), 0), SHAPE_COLUMNS - 1), min(max(int(down), 0), SHAPE_ROWS - 1)
    outside = max(-across, across - SHAPE_COLUMNS, -down, down - SHAPE_ROWS, 0.0)
    cover = (shapes[int(bodies[body, SLOT]), row, column] * 0.95 + 0.05) / (1 + 2 * outside * outside)
    return cover, row * BANDS // SHAPE_ROWS


@helper
def in_front(bodies: Doubles2, body: int, other: int) -> float:
    """From 0 to 1, by whose feet are lower in the picture."""
    lower = bodies[body, Y] + bodies[body, HEIGHT] / 2 - bodies[other, Y] - bodies[other, HEIGHT] / 2
    return float(min(max(0.5 + 5 * lower / max(bodies[body, HEIGHT], bodies[other, HEIGHT]), 0.1), 0.9))
