"""What shows of each body, which may be in several blobs (thesis 8.2.3), and what is around it."""

import numpy as np

from roomtrack.kernels.people.bodies import Bodies, Body, edges_of
from roomtrack.kernels.people.pieces import Piece, Pieces, extent_of, height_of, join, union_size, width_of
from roomtrack.kernels.pixels.difference import AT_THRESHOLD
from roomtrack.kernels.pixels.stillness import MOVING_TICKS
from roomtrack.kernels.support.arrays import Bytes2, Ints1
from roomtrack.kernels.support.compiler import helper, kernel
from roomtrack.kernels.support.rectangles import share_inside

U = np.uint64
WIDEST_GAP = 0.36
"""Between the top and the bottom of someone whom a table cuts in two, as a share of their height."""
THIN = 0.1
"""Rows and columns with less than this share of the thickest are left out of an outline."""
SCRAP = 0.03
"""Less than this share of a box is not the person."""
MIXED = 0.3
"""Two people may be mixed up once this share of either's box is within the other's."""
NOTICEABLE = 2 * AT_THRESHOLD // 3
STIRRING = 0.1
"""The share of a box that moves when someone is walking."""


@helper
def stacked(first: Piece, second: Piece) -> bool:
    """Whether two pieces could be the top and bottom of one upright person."""
    shared_width = min(first.right, second.right) - max(first.left, second.left)
    height = union_size(first, second)[1]
    gap = height - height_of(first) - height_of(second)
    return shared_width > 0.4 * min(width_of(first), width_of(second)) and gap < WIDEST_GAP * height


@helper
def _belongs(body: Body, whole: Piece, part: Piece) -> bool:
    minor = 4 * part.area < whole.area or 4 * (whole.moving + part.moving) < whole.area + part.area
    return share_inside(extent_of(part), edges_of(body)) > 0.5 and (minor or stacked(whole, part))


@helper
def _likeliest(body: Body, pieces: Pieces, count: int) -> int:
    """Of the body's pieces, the one most like it, or -1. Movement tells a person from the chair that they leave."""
    best, highest = -1, 0.0
    for at in range(count):
        part = pieces[at]
        if part.owner == body.slot + 1:
            claim = (0.3 * part.area + part.moving) * (0.2 + share_inside(extent_of(part), edges_of(body)))
            if claim * height_of(part) > highest:
                best, highest = at, claim * height_of(part)
    return best


@helper
def _bulk(profile: Ints1) -> tuple[int, int]:
    thickest = 0
    for count in profile:
        thickest = max(thickest, count)
    first, stop = 0, profile.size
    while profile[first] < THIN * thickest:
        first += 1
    while profile[stop - 1] < THIN * thickest:
        stop -= 1
    return first, stop


@helper
def _trim(owners: Bytes2, piece: Piece) -> None:
    left, top, wanted = piece.left, piece.top, np.uint8(piece.owner)
    columns, rows = np.zeros(width_of(piece), np.int32), np.zeros(height_of(piece), np.int32)
    for y in range(rows.size):
        total = np.int32(0)
        for x in range(columns.size):
            own = np.int32(owners[U(top + y), U(left) + U(x)] == wanted)
            columns[x] += own
            total = np.int32(total + own)
        rows[y] = total
    (first, last), (upper, lower) = _bulk(columns), _bulk(rows)
    piece.left, piece.top, piece.right, piece.bottom = left + first, top + upper, left + last, top + lower


@kernel
def hand_out(bodies: Bodies, slots: Ints1, pieces: Pieces, count: int, owners: Bytes2) -> int:
    """Set what is `shown` of each body, from the first `count` pieces. Moves the rest to the front, and counts them."""
    for slot in slots:
        body = bodies[slot]
        main = _likeliest(body, pieces, count)
        if main < 0:
            continue
        for at in range(count):
            if at != main and pieces[at].owner == slot + 1 and _belongs(body, pieces[main], pieces[at]):
                join(pieces[main], pieces[at])
                pieces[at].area = 0
        if pieces[main].area > SCRAP * body.width * body.height:
            body.shown = pieces[main]
            _trim(owners, body.shown)
        pieces[main].area = 0
    free = 0
    for at in range(count):
        if pieces[at].area:
            pieces[free] = pieces[at]  # type: ignore[index]
            free += 1
    for slot in slots:
        body = bodies[slot]
        body.blob = body.shown
        for at in range(free):
            if body.shown.area and pieces[at].blob == body.shown.blob:
                join(body.blob, pieces[at])
    return free


@kernel
def measure_stir(stillness: Bytes2, distance: Bytes2, left: float, top: float, right: float, bottom: float) -> float:
    """From 0 if nothing in the box has just moved, to 1 for as much as a walker moves.

    A change that leaves a pixel near the background does not count, since noise and shake make those on any pattern.
    """
    first, stop = max(int(left), 0), max(min(int(right + 1), stillness.shape[1]), 0)
    moving, seen = 0, 1
    for y in range(max(int(top), 0), min(int(bottom + 1), stillness.shape[0]), 2):
        seen += stop - first
        for x in range(U(first), U(stop)):
            moving += (stillness[U(y), x] < MOVING_TICKS) & (distance[U(y), x] >= NOTICEABLE)
    return min(moving / (STIRRING * max(seen, 1)), 1.0)


@kernel
def survey(bodies: Bodies, slots: Ints1, stillness: Bytes2, distance: Bytes2) -> bool:
    """Begin a frame's measurements with what stirs in each box, and who is near it. Gives whether any is crowded."""
    any_crowded = False
    for slot in slots:
        body, clear = bodies[slot], 1.0
        left, top, right, bottom = edges_of(body)
        body.shown.area, body.met, body.shift_x, body.shift_y = 0, 0, 0.0, 0.0
        body.crowded = body.placed = False
        body.stir = measure_stir(stillness, distance, left, top, right, bottom)
        for other_slot in slots:
            other = bodies[other_slot]
            if other_slot == slot or other.weight < 1:
                continue
            inside = share_inside(edges_of(body), edges_of(other))
            clear *= 1 - inside
            if max(inside, share_inside(edges_of(other), edges_of(body))) > MIXED:
                body.met |= 1 << other_slot
            near = abs(body.x - other.x) < 0.6 * (body.width + other.width) + 1
            body.crowded |= near and 2 * abs(body.y - other.y) < body.height + other.height and body.weight > 0
        body.cover = 1 - clear
        any_crowded |= body.crowded
    return any_crowded
