"""What the bodies mean to the user, and to segmentation."""

from roomtrack.kernels.people.bodies import Bodies, edges_of, size_of
from roomtrack.kernels.support.arrays import Doubles2, Ints1
from roomtrack.kernels.support.compiler import kernel

HOLD_MARGIN = 0.09
"""Around a box, in body sizes."""
BLOB_REACH = 0.4
"""How far beyond a box its blob can widen what the detector is shown, in body sizes."""
SIGHTING_FIELDS, HOLD_FIELDS = 6, 8


@kernel
def list_sightings(
    bodies: Bodies, slots: Ints1, width: int, height: int, across: float, down: float, rows: Doubles2
) -> None:
    """A row for each body: left, top, width, height and velocity, in the picture and scaled by `across` and `down`."""
    for row in range(len(slots)):
        body = bodies[slots[row]]
        left, top, right, bottom = edges_of(body)
        left, top = min(max(left, 0.0), width - 1), min(max(top, 0.0), height - 1)
        right, bottom = max(min(right, width), left + 1), max(min(bottom, height), top + 1)
        rows[row, 0], rows[row, 1] = left * across, top * down
        rows[row, 2], rows[row, 3] = (right - left) * across, (bottom - top) * down
        rows[row, 4], rows[row, 5] = body.velocity_x * across, body.velocity_y * down


@kernel
def list_holds(bodies: Bodies, slots: Ints1, elapsed_s: float, rows: Doubles2) -> int:
    """A row for each place that the background must leave alone: edges, level, id and velocity. Gives their count."""
    count = 0
    for slot in slots:
        body = bodies[slot]
        if body.hold:
            left, top, right, bottom = edges_of(body)
            margin, ahead = 1 + HOLD_MARGIN * size_of(body), 2 * body.velocity_x * elapsed_s
            rows[count, 0], rows[count, 1] = left - margin + min(ahead, 0), top - margin
            rows[count, 2], rows[count, 3] = right + margin + max(ahead, 0), bottom + margin
            rows[count, 4], rows[count, 5] = body.hold, body.id
            rows[count, 6], rows[count, 7] = body.velocity_x, body.velocity_y
            count += 1
    return count


@kernel
def list_searches(bodies: Bodies, slots: Ints1, ahead_s: float, rows: Doubles2) -> None:
    """For each body, the edges within which to look for it after `ahead_s`.

    They take in its blob, or a box that has become too small would never be put right.
    """
    for row in range(len(slots)):
        body = bodies[slots[row]]
        left, top, right, bottom = edges_of(body)
        if body.shown.area:
            blob, reach = body.blob, BLOB_REACH * size_of(body)
            left, right = min(left, max(blob.left, left - reach)), max(right, min(blob.right, right + reach))
            top, bottom = min(top, max(blob.top, top - reach)), max(bottom, min(blob.bottom, bottom + reach))
        step = body.velocity_x * ahead_s
        rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = left + min(step, 0), top, right + max(step, 0), bottom
