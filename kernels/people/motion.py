"""The motion model: it predicts each box, and corrects it by the mask and by detections.

Noises are in body sizes, so that they suit people near and far.
"""

import math

from roomtrack.kernels.people.bodies import Axis, Bodies, Body, edges_of, size_of
from roomtrack.kernels.pixels.decoding import ERRORS, edges_in
from roomtrack.kernels.pixels.stillness import TICK_S
from roomtrack.kernels.support.arrays import Doubles2, Ints1
from roomtrack.kernels.support.compiler import helper, kernel
from roomtrack.kernels.support.rectangles import intersection_over_union

BORDER_PX, CUT_PX = 1.0, 1.5
LEAST_LENGTH_PX = 1.0
NEVER_STALE = 255
STALE_S = 0.4, 1.2
"""The least and the most time for which part of a walker can cover a pixel without changing it."""
FIRST_SPEED = 1.5
"""How fast, in sizes a second, someone first seen may be going."""
AT_REST, RISING = 0.2, 0.5
"""The share of the usual noise that is left when nothing stirs, and for going up and down the picture."""
RIGID = 0.8
"""How much of its drift a box loses behind someone else, where its size cannot be measured."""
FRAME_S = 0.04
"""The mask's errors last, so frames closer together than this say no more."""


@helper
def _publish(body: Body) -> None:
    for axis in (body.across, body.down):
        short = max(LEAST_LENGTH_PX - (axis.high - axis.low), 0.0)
        axis.low, axis.high = axis.low - short / 2, axis.high + short / 2
    across, down = body.across, body.down
    body.x, body.width, body.velocity_x = (across.low + across.high) / 2, across.high - across.low, across.velocity
    body.y, body.height, body.velocity_y = (down.low + down.high) / 2, down.high - down.low, down.velocity


@helper
def _observe(axis: Axis, low: float, high: float, error: float, variance: float) -> None:
    """Update by the `error` of a measurement of `low` times the low side plus `high` times the high side."""
    with_low, with_high = low * axis.low_low + high * axis.low_high, low * axis.low_high + high * axis.high_high
    with_velocity = low * axis.low_velocity + high * axis.high_velocity
    scale = 1 / (low * with_low + high * with_high + variance)
    axis.low += with_low * scale * error
    axis.high += with_high * scale * error
    axis.velocity += with_velocity * scale * error
    axis.low_low -= with_low * scale * with_low
    axis.low_high -= with_low * scale * with_high
    axis.low_velocity -= with_low * scale * with_velocity
    axis.high_high -= with_high * scale * with_high
    axis.high_velocity -= with_high * scale * with_velocity
    axis.velocity_velocity -= with_velocity * scale * with_velocity


@helper
def _advance(axis: Axis, limit: int, elapsed_s: float, kept: float, push: float, drift: float) -> None:
    """A side at the border stays there, since more of the person may be outside."""
    low_s, high_s = elapsed_s * (axis.low > BORDER_PX), elapsed_s * (axis.high < limit - BORDER_PX)
    axis.velocity *= kept
    axis.low_velocity *= kept
    axis.high_velocity *= kept
    axis.velocity_velocity = kept * kept * axis.velocity_velocity + push * push * elapsed_s
    axis.low = min(max(axis.low + low_s * axis.velocity, 0.0), limit)
    axis.high = min(max(axis.high + high_s * axis.velocity, 0.0), limit)
    spread, wander = axis.velocity_velocity, drift * drift * elapsed_s
    axis.low_low += low_s * (2 * axis.low_velocity + low_s * spread) + wander
    axis.high_high += high_s * (2 * axis.high_velocity + high_s * spread) + wander
    axis.low_high += low_s * axis.high_velocity + high_s * axis.low_velocity + low_s * high_s * spread
    axis.low_velocity += low_s * spread
    axis.high_velocity += high_s * spread


@kernel
def predict(
    bodies: Bodies,
    slots: Ints1,
    width: int,
    height: int,
    elapsed_s: float,
    acceleration: float,
    drift: float,
    coast_s: float,
    reach: float,
) -> None:
    """Move each box on. A velocity fades in `coast_s`, and faster where nothing stirs."""
    for slot in slots:
        body = bodies[slot]
        size, life = size_of(body), AT_REST + (1 - AT_REST) * body.stir
        kept, push = math.exp(-elapsed_s / (coast_s * life * life)), acceleration * size * life
        if body.weight or body.across.low_low < size * size / 4:
            wander = drift * size * life * (1 - RIGID * body.cover)
            _advance(body.across, width, elapsed_s, kept, push, wander)
            _advance(body.down, height, elapsed_s, kept, RISING * push, wander)
        _publish(body)
        body.reach = 1 + reach * size + min(math.sqrt(body.across.low_low), size / 2)
        passing_s = 0.6 * size / (abs(body.velocity_x) + 0.3 * abs(body.velocity_y) + 1e-6)
        body.stale_ticks = int(max(passing_s, STALE_S[0]) / TICK_S) if passing_s < STALE_S[1] else NEVER_STALE


@kernel
def follow_placings(bodies: Bodies, slots: Ints1, elapsed_s: float, noise: float) -> None:
    for slot in slots:
        body = bodies[slot]
        if body.placed:
            variance = (noise * size_of(body) * (0.5 + body.cover)) ** 2 * max(FRAME_S / elapsed_s, 1.0)
            _observe(body.across, 0.5, 0.5, body.shift_x, variance)
            _observe(body.down, 0.5, 0.5, body.shift_y, variance)
            _publish(body)


@helper
def _follow_side(axis: Axis, is_high: bool, seen: float, variance: float, doubt: float, surprise: float) -> None:
    """A small bias may be the detector's own error, but a large one is the mask's, and is taken off."""
    bias, side = (axis.high_bias, axis.high) if is_high else (axis.low_bias, axis.low)
    if abs(seen - side) < CUT_PX and (bias > 0) == is_high:  # A shadow that rests is cut off by the box itself.
        bias = 0.0
    error = seen - bias * bias * bias / (bias * bias + variance) - side
    unexpected = max(error * error - 4 * (axis.high_high if is_high else axis.low_low), 0.0)
    _observe(axis, 1.0 - is_high, 1.0 * is_high, error, variance + (doubt * bias) ** 2 + surprise * unexpected)


@helper
def _side_cover(bodies: Bodies, slots: Ints1, slot: int, side: int) -> float:
    """The share of a box's left, top, right or bottom side that touches someone else's box."""
    ours, across, along, cover = edges_of(bodies[slot]), side % 2, 1 - side % 2, 0.0
    for other in slots:
        theirs = edges_of(bodies[other])
        if other != slot and bodies[other].weight == 1 and theirs[across] - 1 < ours[side] < theirs[across + 2] + 1:
            shared = min(ours[along + 2], theirs[along + 2]) - max(ours[along], theirs[along])
            cover = max(cover, shared / (ours[along + 2] - ours[along]))
    return cover


@kernel
def follow_outlines(
    bodies: Bodies,
    slots: Ints1,
    elapsed_s: float,
    noise: float,
    crowded_noise: float,
    misfit_noise: float,
    doubt: float,
    surprise: float,
) -> None:
    """Correct each box by the outline of what shows of it.

    A side counts for less the more others hide it, the more it has differed from the detector's (`doubt`), and the
    more it has jumped. All four count for less if the mask shows only part of someone, as it does of a person who
    is in the background.
    """
    for slot in slots:
        body, piece = bodies[slot], bodies[slot].shown
        if piece.area:
            outline = piece.left, piece.top, piece.right, piece.bottom
            for side in range(4):
                cover = (body.cover + _side_cover(bodies, slots, slot, side)) / 2 if body.crowded else body.cover
                spread = 0.3 + (noise + crowded_noise * cover + misfit_noise * body.misfit**2) * size_of(body)
                variance = spread * spread * max(FRAME_S / elapsed_s, 1.0)
                axis = body.down if side % 2 else body.across
                _follow_side(axis, side > 1, float(outline[side]), variance, doubt, surprise)
            _publish(body)


@kernel
def follow_detection(bodies: Bodies, slot: int, detections: Doubles2, row: int, noise: float, share: float) -> None:
    """Correct one box by its detection, whose errors are multiplied by `noise`, and move its biases by `share`."""
    body, piece, found = bodies[slot], bodies[slot].shown, edges_in(detections, row)
    outline = piece.left, piece.top, piece.right, piece.bottom
    body.misfit += share * (1 - (intersection_over_union(outline, found) if piece.area else 0.0) - body.misfit)
    for side in range(2):
        axis = body.down if side else body.across
        _observe(axis, 1.0, 0.0, found[side] - axis.low, (noise * detections[row, ERRORS + side]) ** 2)
        _observe(axis, 0.0, 1.0, found[2 + side] - axis.high, (noise * detections[row, ERRORS + 2 + side]) ** 2)
        if piece.area:
            axis.low_bias += share * (outline[side] - found[side] - axis.low_bias)
            axis.high_bias += share * (outline[2 + side] - found[2 + side] - axis.high_bias)
    _publish(body)


@kernel
def start(bodies: Bodies, slot: int, left: float, top: float, right: float, bottom: float, error: float) -> None:
    """Put a box here, within `error` pixels, at an unknown speed."""
    body, speed = bodies[slot], FIRST_SPEED * math.sqrt((right - left) * (bottom - top))
    body.misfit = 1.0
    for axis, low, high, likely in ((body.across, left, right, speed), (body.down, top, bottom, RISING * speed)):
        axis.low, axis.high, axis.low_low, axis.high_high = low, high, error * error, error * error
        axis.velocity = axis.low_high = axis.low_velocity = axis.high_velocity = axis.low_bias = axis.high_bias = 0.0
        axis.velocity_velocity = likely * likely
    _publish(body)
