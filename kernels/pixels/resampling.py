"""Cutting out, mirroring and scaling part of a picture in one call, which is several times as fast as OpenCV."""

import numpy as np

from roomtrack.kernels.support.arrays import Bytes3
from roomtrack.kernels.support.compiler import helper, kernel

H, U = np.uint16, np.uint64
_WHOLE = 16
"""Weights are sixteenths, so that both directions together fit 16 bits."""


@helper
def _source(place: int, shown: int, length: int) -> tuple[int, int]:
    """The first of the two pixels between which a place falls, and the weight of the second."""
    exact = int(_WHOLE * min(max((place + 0.5) * length / shown - 0.5, 0.0), length - 1.0) + 0.5)
    first = min(exact // _WHOLE, length - 2)
    return first, exact - _WHOLE * first


@kernel
def resample(planes: Bytes3, left: int, top: int, right: int, bottom: int, mirrored: bool, shown: Bytes3) -> None:
    """Fill `shown` by linear interpolation, from a part that is at least 2 pixels each way."""
    rows, columns = shown.shape[1:]
    firsts, weights = np.empty(columns, np.uint32), np.empty(columns, np.uint16)
    for x in range(columns):
        firsts[x], weights[x] = _source(columns - 1 - x if mirrored else x, columns, right - left)
    pairs, wide = np.empty(right - left, np.uint16), np.empty((bottom - top, columns), np.uint16)
    for plane in range(len(planes)):
        for y in range(bottom - top):
            # Each pixel is packed with its neighbour, so that the one loop which cannot vectorise only copies.
            row, out = planes[plane, top + y, left:], wide[y]
            for x in range(pairs.size - 1):
                pairs[x] = H(row[x]) | H(H(row[U(x + 1)]) << H(8))
            for x in range(columns):
                out[x] = pairs[firsts[x]]
            for x in range(columns):
                out[x] = H(H(out[x] & H(255)) * H(H(_WHOLE) - weights[x])) + H(H(out[x] >> H(8)) * weights[x])
        for y in range(rows):
            first, weight = _source(y, rows, bottom - top)
            upper, lower, line = wide[first], wide[first + 1], shown[plane, y]
            for x in range(columns):
                line[x] = H(H(H(upper[x] * H(_WHOLE - weight)) + H(lower[x] * H(weight))) + H(128)) >> H(8)
