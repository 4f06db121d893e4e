"""Whose each foreground pixel is."""

import numpy as np

from roomtrack.kernels.arrays import Bytes2, Bytes3, Doubles2, Floats2, Floats3, Ints2
from roomtrack.kernels.blobs import BLOB, ROW, START, STOP
from roomtrack.kernels.bodies import (
    BANDS,
    GATE,
    HEIGHT,
    REACH,
    SLOT,
    STALE,
    STRAY,
    WEIGHT,
    WIDTH,
    X,
    Y,
    colour_bin,
    cover_at,
    in_front,
)
from roomtrack.kernels.compiler import kernel
from roomtrack.kernels.stillness import MOVING_TICKS

F = np.float32
OWNER, PIECE_BLOB, AREA, MOVING, LEFT, TOP, RIGHT, BOTTOM, FIRM, SUM_X, SUM_Y, PIECE_FIELDS = range(12)
"""The columns of a table of pieces. MOVING and FIRM count pixels."""
NOBODY = 255
FIRM_DISTANCE = 60
"""Two and a half times the threshold."""


@kernel
def share_pixels(
    bodies: Doubles2,
    shapes: Floats3,
    tables: Floats3,
    planes: Bytes3,
    levels: Floats2,
    stillness: Bytes2,
    distance: Bytes2,
    runs: Ints2,
    blobs: int,
    owners: Bytes2,
    pieces: Ints2,
) -> int:
    """Give each foreground pixel to the body likeliest to show there, or to nobody (thesis 8.2.2).

    A body takes what lies in its box, unless that has been still for its STALE ticks, and what moves within its REACH.
    Beside its box it takes only colours that are as likely as its GATE. `owners` gets 1 plus the body's row, or NOBODY.
    Each part of a blob with one owner is a row of `pieces`; gives their count.
    """
    flat = owners.reshape(-1)
    for i in range(flat.size):
        flat[i] = 0
    index = np.zeros((len(bodies) + 1, blobs), np.int32)
    near = np.empty(len(bodies), np.int32)
    count = 0
    for run in range(len(runs)):
        y, start, stop, blob = runs[run, ROW], runs[run, START], runs[run, STOP], runs[run, BLOB]
        neighbours = 0
        for body in range(len(bodies)):
            half = bodies[body, WIDTH] / 2 + bodies[body, REACH]
            level = abs(y + 0.5 - bodies[body, Y]) <= bodies[body, HEIGHT] / 2 + bodies[body, REACH]
            if level and start < bodies[body, X] + half and stop > bodies[body, X] - half:
                near[neighbours] = body
                neighbours += 1
        for x in range(start, stop):
            still = stillness[y, x]
            owner, best = 0, 0.0
            colour = colour_bin(planes, levels, y, x) if neighbours > 1 else 0
            for k in range(neighbours):
                body = near[k]
                reach = bodies[body, REACH] if still < MOVING_TICKS else 0.6
                if still > bodies[body, STALE] or abs(x + 0.5 - bodies[body, X]) > bodies[body, WIDTH] / 2 + reach:
                    continue
                if abs(y + 0.5 - bodies[body, Y]) > bodies[body, HEIGHT] / 2 + reach:
                    continue
                if bodies[body, GATE] and abs(x + 0.5 - bodies[body, X]) > bodies[body, WIDTH] / 2:
                    colour, familiar = colour_bin(planes, levels, y, x), F(0)
                    for band in range(BANDS):
                        familiar += tables[int(bodies[body, SLOT]), band, colour]
                    if familiar < bodies[body, GATE]:
                        continue
                claim = 1.0
                if neighbours > 1:
                    cover, band = cover_at(bodies, shapes, body, y, x)
                    claim = bodies[body, WEIGHT] * cover * (tables[int(bodies[body, SLOT]), band, colour] + STRAY)
                    if owner:
                        front = in_front(bodies, body, owner - 1)
                        if claim * (front + 0.2) <= best * (1.2 - front):
                            continue
                owner, best = body + 1, claim
            owners[y, x] = owner if owner else NOBODY
            if index[owner, blob] == 0:
                if count == len(pieces):
                    continue
                pieces[count, OWNER], pieces[count, PIECE_BLOB], pieces[count, AREA], pieces[count, MOVING] = (
                    owners[y, x],
                    blob,
                    0,
                    0,
                )
                pieces[count, LEFT], pieces[count, TOP], pieces[count, RIGHT] = x, y, x + 1
                pieces[count, FIRM] = pieces[count, SUM_X] = pieces[count, SUM_Y] = 0
                count += 1
                index[owner, blob] = count
            piece = index[owner, blob] - 1
            pieces[piece, AREA] += 1
            pieces[piece, MOVING] += still < MOVING_TICKS
            pieces[piece, LEFT], pieces[piece, RIGHT] = min(pieces[piece, LEFT], x), max(pieces[piece, RIGHT], x + 1)
            pieces[piece, BOTTOM] = y + 1
            pieces[piece, FIRM] += distance[y, x] >= FIRM_DISTANCE
            pieces[piece, SUM_X] += x
            pieces[piece, SUM_Y] += y
    return count
