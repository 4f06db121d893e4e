"""From a detector's raw output to one box for each person."""

import numpy as np

from roomtrack.kernels.pixels.encoding import PATCH_PX
from roomtrack.kernels.support.arrays import Doubles2, Floats3
from roomtrack.kernels.support.compiler import helper, kernel
from roomtrack.kernels.support.rectangles import Edges, intersection_over_union, share_inside

SCORE, ERRORS, DETECTION_FIELDS = 4, 5, 9
"""A detection is a row: left, top, right, bottom, the score, and the error to expect of each side, in pixels."""
HEAT, DISTANCES, LOG_ERRORS, SEEN, OUTPUTS = 0, 1, 5, 9, 10
"""What the built-in network says of each square of 16 pixels: the logit that it is someone's centre, the logarithms of
the distances to their four sides, the logarithms of the errors of those as shares of the box, and the logit that
someone is seen there."""
UNIT_PX = 16
SAME_BOX = 0.55
"""Boxes that overlap by more than this are of one person."""
NESTED, WEAKER = 0.8, 0.7
"""So is a box with this share inside another, or around it, if it has under this share of the other's score."""


@helper
def edges_in(rows: Doubles2, row: int) -> Edges:
    return rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]


@helper
def _output(outputs: Floats3, y: int, x: int, field: int) -> float:
    """Each place in `outputs` holds two rows of two squares."""
    return float(outputs[y >> 1, x >> 1, ((y & 1) * 2 + (x & 1)) * OUTPUTS + field])


@helper
def _distance(outputs: Floats3, y: int, x: int, side: int) -> float:
    return float(UNIT_PX * np.exp(min(_output(outputs, y, x, DISTANCES + side), 3.0)) - PATCH_PX)


@helper
def _box(outputs: Floats3, y: int, x: int) -> Edges:
    across, down = (x + 0.5) * PATCH_PX, (y + 0.5) * PATCH_PX
    left, top = across - _distance(outputs, y, x, 0), down - _distance(outputs, y, x, 1)
    right, bottom = across + _distance(outputs, y, x, 2), down + _distance(outputs, y, x, 3)
    return left, top, max(right, left + 1), max(bottom, top + 1)


@helper
def _is_peak(outputs: Floats3, y: int, x: int) -> bool:
    heat = _output(outputs, y, x, HEAT)
    for near_y in range(max(y - 1, 0), min(y + 2, 2 * outputs.shape[0])):
        for near_x in range(max(x - 1, 0), min(x + 2, 2 * outputs.shape[1])):
            if _output(outputs, near_y, near_x, HEAT) > heat:
                return False
    return True


@helper
def _vote(outputs: Floats3, peak_y: int, peak_x: int, found: Doubles2, row: int) -> None:
    """Every square that sees the peak's person says where each side is, and counts by how sure it is of that."""
    peak, sums, voters = _box(outputs, peak_y, peak_x), np.zeros((2, 4)), 0
    rows, columns = 2 * outputs.shape[0], 2 * outputs.shape[1]
    for y in range(max(min(int(peak[1] / PATCH_PX), peak_y), 0), min(max(int(peak[3] / PATCH_PX), peak_y) + 1, rows)):
        first, last = max(min(int(peak[0] / PATCH_PX), peak_x), 0), max(int(peak[2] / PATCH_PX), peak_x)
        for x in range(first, min(last + 1, columns)):
            box = _box(outputs, y, x)
            if intersection_over_union(box, peak) > SAME_BOX:
                voters += 1
                for side in range(4):
                    weight = np.exp(-3 * min(max(_output(outputs, y, x, LOG_ERRORS + side), -5.0), 1.0))
                    sums[0, side] += weight
                    sums[1, side] += weight * box[side]
    for side in range(4):
        found[row, side] = min(max(sums[1, side] / sums[0, side], 0.0), PATCH_PX * (rows if side % 2 else columns))
        length = peak[2 + side % 2] - peak[side % 2] + PATCH_PX
        found[row, ERRORS + side] = length * (voters / sums[0, side]) ** (1 / 3)


@kernel
def find_peaks(outputs: Floats3, least_score: float, found: Doubles2) -> int:
    """Fill `found` with a detection for each peak of the built-in network's heat, while there is room."""
    least, count = np.log(least_score / (1 - least_score)), 0
    for y in range(2 * outputs.shape[0]):
        for x in range(2 * outputs.shape[1]):
            heat = _output(outputs, y, x, HEAT)
            if heat > least and count < len(found) and _is_peak(outputs, y, x):
                _vote(outputs, y, x, found, count)
                found[count, SCORE] = 1 / (1 + np.exp(-heat))
                count += 1
    return count


@kernel
def move_detections(found: Doubles2, left: int, top: int, across: float, down: float) -> None:
    """From a crop's pixels to the picture's. A negative `across` also mirrors them."""
    for row in range(len(found)):
        if across < 0:
            for first in (0, ERRORS):
                found[row, first], found[row, first + 2] = found[row, first + 2], found[row, first]
        for side in range(4):
            start, scale = (top, down) if side % 2 else (left, across)
            found[row, side] = start + scale * found[row, side]
            found[row, ERRORS + side] *= abs(scale)


@helper
def _repeats(rows: Doubles2, weaker: int, stronger: int) -> bool:
    ours, theirs = edges_in(rows, weaker), edges_in(rows, stronger)
    nested = max(share_inside(ours, theirs), share_inside(theirs, ours)) > NESTED
    much_weaker = bool(rows[weaker, SCORE] < WEAKER * rows[stronger, SCORE])
    return intersection_over_union(ours, theirs) > SAME_BOX or (nested and much_weaker)


@kernel
def suppress_repeats(rows: Doubles2, most: int) -> int:
    """Move to the front, surest first, up to `most` detections that repeat no surer one. Gives their count."""
    kept = 0
    for at in range(len(rows)):
        best = at
        for other in range(at, len(rows)):
            if rows[other, SCORE] > rows[best, SCORE]:
                best = other
        is_new = rows[best, 2] - rows[best, 0] >= 1 and rows[best, 3] - rows[best, 1] >= 1
        for earlier in range(kept):
            is_new = is_new and not _repeats(rows, best, earlier)
        for field in range(rows.shape[1]):
            value = rows[best, field]
            rows[best, field] = rows[at, field]
            rows[kept, field] = value
        kept += is_new
        if kept == most:
            break
    return kept
