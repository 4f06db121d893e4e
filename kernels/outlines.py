"""Measuring one owner's silhouette by its columns and rows."""

import numpy as np

from roomtrack.kernels.arrays import Bytes2, Ints1
from roomtrack.kernels.compiler import helper, kernel

OFF_CENTRE = 0.4


@helper
def _bulk(profile: Ints1, share: float, gap: int) -> tuple[int, int]:
    """The stretch around the profile's peak that reaches a `share` of it, across gaps of up to `gap`."""
    peak = 0
    for at in range(profile.size):
        if profile[at] > profile[peak]:
            peak = at
    first = last = peak
    for at in range(peak, -1, -1):
        if profile[at] > share * profile[peak] and first - at <= gap + 1:
            first = at
    for at in range(peak, profile.size):
        if profile[at] > share * profile[peak] and at - last <= gap + 1:
            last = at
    return first, last + 1


@kernel
def trim(
    owners: Bytes2, owner: int, left: int, top: int, right: int, bottom: int, across: float, down: float
) -> tuple[int, int, int, int]:
    """The box of the bulk of `owner`'s pixels, without thin columns or rows at its edges."""
    columns, rows = np.zeros(right - left, np.int32), np.zeros(bottom - top, np.int32)
    wanted, start = np.uint8(owner), np.uint64(left)
    for y in range(rows.size):
        for x in range(columns.size):
            columns[x] += owners[np.uint64(top + y), start + np.uint64(x)] == wanted
    first, last = _bulk(columns, across, 2 + columns.size // 8)
    for y in range(rows.size):
        total = np.int32(0)
        for x in range(np.uint64(left + first), np.uint64(left + last)):
            total += owners[np.uint64(top + y), x] == wanted
        rows[y] = total
    upper, lower = _bulk(rows, down, 2 + rows.size // 3)
    return left + first, top + upper, left + last, top + lower


@kernel
def find_neck(
    owners: Bytes2, owner: int, left: int, top: int, right: int, bottom: int, across: int, down: int
) -> tuple[float, int, int]:
    """Where a silhouette is thinnest between two thick parts, along the line `across` x + `down` y.

    `across` is 0 or 1, and `down` is -1, 0 or 1. Gives the neck's thickness over the thinner part's, its place on that
    line, and how far apart the two parts' tops are.
    """
    first = across * left + min(down * top, down * (bottom - 1))
    length = across * (right - left - 1) + abs(down) * (bottom - top - 1) + 1
    sums, tops = np.zeros(length, np.int32), np.zeros(length, np.int32)
    total = 0
    for y in range(top, bottom):
        for x in range(left, right):
            if owners[y, x] == owner:
                at = across * x + down * y - first
                sums[at] += 1
                tops[at] = max(tops[at], bottom - y)
                total += 1
    place, ratio, step = length // 2, 2.0, 0
    before = peak = highest = 0
    for at in range(length):
        if total and 4 * before >= total and 4 * (total - before - sums[at]) >= total:
            later_peak = later_highest = 0
            for later in range(at + 1, length):
                later_peak, later_highest = max(later_peak, sums[later]), max(later_highest, tops[later])
            thin = sums[at] / max(min(peak, later_peak), 1) + OFF_CENTRE * abs(before / total - 0.5)
            if thin < ratio:
                place, ratio, step = at, thin, abs(highest - later_highest)
        before, peak, highest = before + sums[at], max(peak, sums[at]), max(highest, tops[at])
    return ratio, first + place, step


@kernel
def find_soles(
    owners: Bytes2, distance: Bytes2, owner: int, left: int, top: int, right: int, bottom: int, firm: int
) -> int:
    """The bottom of `owner`'s lowest row with a pixel at least `firm` from the background, else `top`."""
    for y in range(bottom - 1, top - 1, -1):
        for x in range(left, right):
            if owners[y, x] == owner and distance[y, x] >= firm:
                return y + 1
    return top
