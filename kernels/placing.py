"""Where each of several overlapping people stands."""

import numpy as np

from roomtrack.kernels.arrays import Bytes2, Bytes3, Doubles2, Floats2, Floats3
from roomtrack.kernels.bodies import (
    BANDS,
    CROWDED,
    HEIGHT,
    SHAPE_COLUMNS,
    SHAPE_ROWS,
    SLOT,
    SPREAD,
    STRAY,
    WEIGHT,
    WIDTH,
    X,
    Y,
    colour_bin,
    cover_at,
    in_front,
)
from roomtrack.kernels.compiler import helper, kernel

F = np.float32
_SLIDE_X, _SLIDE_Y = 8, 4
"""How far the search goes each way, in cells of the silhouette."""
EMPTY_COST = 1.0
STIFFNESS = 4.0


@helper
def _peak_offset(before: float, at: float, after: float) -> float:
    bend = before - 2 * at + after
    return 0.5 * (before - after) / bend if bend < -1e-6 else 0.0


@kernel
def place_bodies(
    bodies: Doubles2, shapes: Floats3, tables: Floats3, planes: Bytes3, levels: Floats2, mask: Bytes2
) -> None:
    """Move each crowded body to where its silhouette and colours best explain what the others leave unexplained."""
    rows, columns = mask.shape
    gains = np.empty((SHAPE_ROWS + 2 * _SLIDE_Y, SHAPE_COLUMNS + 2 * _SLIDE_X), np.float32)
    scores = np.empty((2 * _SLIDE_Y + 1, 2 * _SLIDE_X + 1), np.float32)
    near = np.empty(len(bodies), np.int32)
    for body in range(len(bodies)):
        if not bodies[body, CROWDED]:
            continue
        slot, centre_x, centre_y = int(bodies[body, SLOT]), bodies[body, X], bodies[body, Y]
        cell_x, cell_y = bodies[body, WIDTH] / SHAPE_COLUMNS, bodies[body, HEIGHT] / SHAPE_ROWS
        neighbours = 0
        for other in range(len(bodies)):
            close_x = abs(bodies[other, X] - centre_x) < 1.5 * bodies[body, WIDTH] + bodies[other, WIDTH] / 2
            close_y = abs(bodies[other, Y] - centre_y) < 0.75 * bodies[body, HEIGHT] + bodies[other, HEIGHT] / 2
            if other != body and close_x and close_y and bodies[other, WEIGHT] >= bodies[body, WEIGHT]:
                near[neighbours] = other
                neighbours += 1
        for row in range(gains.shape[0]):
            y = int(centre_y + (row + 0.5 - gains.shape[0] / 2) * cell_y + rows) - rows
            band = min(max(row - _SLIDE_Y, 0), SHAPE_ROWS - 1) * BANDS // SHAPE_ROWS
            for column in range(gains.shape[1]):
                x = int(centre_x + (column + 0.5 - gains.shape[1] / 2) * cell_x + columns) - columns
                if not (0 <= y < rows and 0 <= x < columns):
                    gains[row, column] = 0
                elif not mask[y, x]:
                    gains[row, column] = -EMPTY_COST
                else:
                    colour = colour_bin(planes, levels, y, x)
                    own, without, beside = tables[slot, band, colour] + STRAY, STRAY, STRAY
                    for k in range(neighbours):
                        cover, other_band = cover_at(bodies, shapes, near[k], y, x)
                        theirs = cover * (tables[int(bodies[near[k], SLOT]), other_band, colour] + STRAY)
                        front = in_front(bodies, body, near[k])
                        without += theirs
                        beside += theirs * (1 - front)
                        own *= 1 - cover * (1 - front)
                    gains[row, column] = np.log(F((own + beside) / without))
        best_row, best_column, best = _SLIDE_Y, _SLIDE_X, -1e30
        stiffness = STIFFNESS / bodies[body, SPREAD] ** 2
        for row in range(scores.shape[0]):
            for column in range(scores.shape[1]):
                total = F(0)
                for i in range(SHAPE_ROWS):
                    for j in range(SHAPE_COLUMNS):
                        total += shapes[slot, i, j] * gains[np.uint64(row + i), np.uint64(column + j)]
                moved = ((column - _SLIDE_X) * cell_x) ** 2 + 2 * ((row - _SLIDE_Y) * cell_y) ** 2
                scores[row, column] = total - stiffness * moved
                if scores[row, column] > best:
                    best_row, best_column, best = row, column, scores[row, column]
        shift_x, shift_y = float(best_column - _SLIDE_X), float(best_row - _SLIDE_Y)
        if 0 < best_column < 2 * _SLIDE_X:
            shift_x += _peak_offset(scores[best_row, best_column - 1], best, scores[best_row, best_column + 1])
        if 0 < best_row < 2 * _SLIDE_Y:
            shift_y += _peak_offset(scores[best_row - 1, best_column], best, scores[best_row + 1, best_column])
        bodies[body, X], bodies[body, Y] = centre_x + shift_x * cell_x, centre_y + shift_y * cell_y
