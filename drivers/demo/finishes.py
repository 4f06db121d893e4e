"""Textures. Each maps places on a surface, in metres across and along it, to factors (n, 1) or (n, 3) on its colour."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]
Grid = NDArray[np.float32]
"""Random numbers, (GRID, GRID), from -1 to 1."""
GRID = 64


def _cells(grid: Grid, u: Values, v: Values) -> Values:
    return grid[np.floor(u).astype(np.intp) % GRID, np.floor(v).astype(np.intp) % GRID]


def _clouds(grid: Grid, u: Values, v: Values) -> Values:
    across, along = u - np.floor(u), v - np.floor(v)
    near = _cells(grid, u, v) * (1 - across) + _cells(grid, u + 1, v) * across
    far = _cells(grid, u, v + 1) * (1 - across) + _cells(grid, u + 1, v + 1) * across
    return np.asarray(near * (1 - along) + far * along, np.float32)


def _grey(factors: Values) -> Values:
    return factors.reshape(-1, 1)


def _paint(grid: Grid, u: Values, v: Values) -> Values:
    return _grey(1 + 0.025 * _clouds(grid, 1.5 * u, 1.5 * v) + 0.012 * _cells(grid, 25 * u, 25 * v))


def _cloth(grid: Grid, u: Values, v: Values) -> Values:
    return _grey(1 + 0.04 * _clouds(grid, 5 * u, 5 * v) + 0.05 * _cells(grid, 45 * u, 45 * v))


def _wood(grid: Grid, u: Values, v: Values) -> Values:
    return _grey(1 + 0.08 * _clouds(grid, 2 * u, 30 * v))


def _planks(grid: Grid, u: Values, v: Values) -> Values:
    plank = u / 0.16
    board = _cells(grid, plank, v / 1.3 + _cells(grid, plank, 0 * v))
    joint = (plank % 1 < 0.06).astype(np.float32)
    return _grey(1 + 0.06 * board + 0.04 * _clouds(grid, 40 * u, 3 * v) - 0.14 * joint)


def _books(grid: Grid, u: Values, v: Values) -> Values:
    book, shelf = 20 * u, (v - 0.1) / 0.38
    spines = np.stack([_cells(grid, book, shelf) + 0.5 * _cells(grid, book, shelf + 9 * n) for n in (1, 2, 3)], 1)
    gap = shelf % 1 > 0.64 + 0.12 * _cells(grid, book, shelf + 40)
    return np.where(gap[:, None], np.float32(0.3), 1 + 0.45 * spines)


def _art(grid: Grid, u: Values, v: Values) -> Values:
    hills = np.floor(5 * v + 1.2 * _clouds(grid, 2.5 * u, 2 * v))
    return np.stack([1 + 0.2 * _cells(grid, hills, 0 * u) + 0.2 * _cells(grid, hills, 0 * u + n) for n in (1, 2, 3)], 1)


FINISHES: dict[str, Callable[[Grid, Values, Values], Values]] = {
    "paint": _paint,
    "cloth": _cloth,
    "wood": _wood,
    "planks": _planks,
    "books": _books,
    "art": _art,
}
