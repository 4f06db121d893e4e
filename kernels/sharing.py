"""Whose each foreground pixel is."""

import numpy as np

from roomtrack.kernels.arrays import Bytes2, Bytes3, Doubles2, Floats2, Floats3, Ints2
from roomtrack.kernels.blobs import BLOB, ROW, START, STOP
from roomtrack.kernels.bodies import (
    BANDS,
    GATE,
    HEIGHT,
    REACH,
    SHAPE_COLUMNS,
    SHAPE_ROWS,
    SLOT,
    STALE,
    STRAY,
    WEIGHT,
    WIDTH,
    X,
    Y,
    colour_bin,
    cover_of,
    in_front,
)
from roomtrack.kernels.compiler import kernel
from roomtrack.kernels.stillness import MOVING_TICKS

F, U = np.float32, np.uint64
OWNER, PIECE_BLOB, AREA, MOVING, LEFT, TOP, RIGHT, BOTTOM, FIRM, SUM_X, SUM_Y, PIECE_FIELDS = range(12)
"""The columns of a table of pieces. MOVING and FIRM count pixels."""
NOBODY = 255
FIRM_DISTANCE = 60
"""Two and a half times the threshold."""
_STILL_REACH = 0.6


@kernel
def share_pixels(
    bodies: Doubles2,
    shapes: Floats3,
    tables: Floats3,
    planes: Bytes3,
    levels: Floats2,
    stillness: Bytes2,
    runs: Ints2,
    owners: Bytes2,
) -> None:
    """Give each foreground pixel to the body likeliest to show there, or to nobody (thesis 8.2.2).

    A body takes what lies in its box, unless that has been still for its STALE ticks, and what moves within its REACH.
    Beside its box it takes only colours as likely as its GATE. `owners` gets 1 plus the body's row, or NOBODY.
    """
    flat = owners.reshape(-1)
    for i in range(flat.size):
        flat[i] = 0
    near, claims = np.empty(len(bodies), np.int32), np.empty(owners.shape[1], np.float32)
    for run in range(len(runs)):
        y, start, stop = U(runs[run, ROW]), runs[run, START], runs[run, STOP]
        neighbours = 0
        for body in range(len(bodies)):
            half = bodies[body, WIDTH] / 2 + bodies[body, REACH]
            level = abs(y + 0.5 - bodies[body, Y]) <= bodies[body, HEIGHT] / 2 + bodies[body, REACH]
            if level and start < bodies[body, X] + half and stop > bodies[body, X] - half:
                near[neighbours] = body
                neighbours += 1
        for x in range(U(start), U(stop)):
            owners[y, x] = NOBODY
        for k in range(neighbours):
            body, slot = near[k], U(bodies[near[k], SLOT])
            centre, half, reach = bodies[body, X] - 0.5, bodies[body, WIDTH] / 2, bodies[body, REACH]
            down = (y + 0.5 - bodies[body, Y]) / bodies[body, HEIGHT] + 0.5
            in_rows = abs(down - 0.5) * bodies[body, HEIGHT] <= bodies[body, HEIGHT] / 2 + _STILL_REACH
            stale, gate = int(bodies[body, STALE]) if in_rows else MOVING_TICKS - 1, bodies[body, GATE]
            band = U(min(max(int(down * BANDS), 0), BANDS - 1))
            cells, weight = F(SHAPE_COLUMNS / bodies[body, WIDTH]), F(bodies[body, WEIGHT])
            first, last = max(start, int(np.ceil(centre - half - reach))), min(stop - 1, int(centre + half + reach))
            inner, outer = int(np.ceil(centre - half)), int(np.floor(centre + half))
            rival, odds = NOBODY, F(1)
            for x in range(first, last + 1):
                still = stillness[y, U(x)]
                if still > stale:
                    continue
                if x < inner or x > outer or (not in_rows and bodies[body, STALE] == 255):
                    if still >= MOVING_TICKS and abs(x - centre) > half + _STILL_REACH:
                        continue
                    colour, familiar = colour_bin(planes, levels, y, U(x)), F(0)
                    for any_band in range(BANDS):
                        familiar += tables[slot, any_band, colour]
                    if familiar < gate:
                        continue
                if neighbours > 1:
                    across = F(x - centre) * cells + F(SHAPE_COLUMNS / 2)
                    likelihood = tables[slot, band, colour_bin(planes, levels, y, U(x))] + F(STRAY)
                    claim = weight * cover_of(shapes, slot, F(down * SHAPE_ROWS), across) * likelihood
                    if owners[y, U(x)] != NOBODY:
                        if owners[y, U(x)] != rival:
                            rival = owners[y, U(x)]
                            front = in_front(bodies, body, rival - 1)
                            odds = F((front + 0.2) / (1.2 - front))
                        if claim * odds <= claims[U(x)]:
                            continue
                    claims[U(x)] = claim
                owners[y, U(x)] = body + 1


@kernel
def measure_pieces(
    owners: Bytes2, stillness: Bytes2, distance: Bytes2, runs: Ints2, bodies: int, blobs: int, pieces: Ints2
) -> int:
    """Each part of a blob that has one owner becomes a row of `pieces`, while there is room. Gives their count."""
    index = np.zeros((bodies + 1, blobs), np.int32)
    count = 0
    for run in range(len(runs)):
        y, start, end, blob = U(runs[run, ROW]), runs[run, START], runs[run, STOP], runs[run, BLOB]
        while start < end:
            owner, stop, moving, firm = owners[y, U(start)], start, 0, 0
            while stop < end and owners[y, U(stop)] == owner:
                moving += stillness[y, U(stop)] < MOVING_TICKS
                firm += distance[y, U(stop)] >= FIRM_DISTANCE
                stop += 1
            key = 0 if owner == NOBODY else owner
            if index[key, blob] == 0 and count < len(pieces):
                for field in range(PIECE_FIELDS):
                    pieces[count, field] = 0
                pieces[count, OWNER], pieces[count, PIECE_BLOB] = owner, blob
                pieces[count, LEFT], pieces[count, TOP] = start, y
                count += 1
                index[key, blob] = count
            if index[key, blob]:
                piece, length = U(index[key, blob] - 1), stop - start
                pieces[piece, AREA] += length
                pieces[piece, MOVING] += moving
                pieces[piece, FIRM] += firm
                pieces[piece, SUM_X] += length * (start + stop - 1) // 2
                pieces[piece, SUM_Y] += length * runs[run, ROW]
                pieces[piece, LEFT], pieces[piece, RIGHT] = (
                    min(pieces[piece, LEFT], start),
                    max(pieces[piece, RIGHT], stop),
                )
                pieces[piece, BOTTOM] = runs[run, ROW] + 1
            start = stop
    return count
