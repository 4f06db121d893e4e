"""A person's pixels as a short list of colours, and how far those are from a model."""

import numpy as np

from roomtrack.kernels import mixture
from roomtrack.kernels.arrays import Bytes3, Doubles2, Floats1, Floats2, Floats3, Ints1
from roomtrack.kernels.compiler import kernel

UNITS_PER_BIN = 5.5
"""The scale of the colour plane, on which a mixture's least deviation is one unit."""


@kernel
def list_colours(
    shape: Floats2,
    left: float,
    top: float,
    right: float,
    bottom: float,
    planes: Bytes3,
    levels: Floats2,
    lightnesses: Floats2,
    hues: Floats3,
    counts: Ints1,
) -> None:
    """For each band, the colour at each full cell of `shape`, which spans the box. `counts` must be zeros."""
    rows, columns = shape.shape
    for row in range(rows):
        band = row * len(counts) // rows
        y = min(max(int(top + (row + 0.5) * (bottom - top) / rows), 0), planes.shape[1] - 1)
        for column in range(columns):
            if shape[row, column] == 1:
                x = min(max(int(left + (column + 0.5) * (right - left) / columns), 0), planes.shape[2] - 1)
                lightnesses[band, counts[band]] = levels[0, planes[0, y, x]]
                for axis in range(1, 3):
                    hues[band, counts[band], axis - 1] = UNITS_PER_BIN * levels[axis, planes[axis, y, x]]
                counts[band] += 1


@kernel
def median_distance(components: Doubles2, mean: float, deviation: float, lightnesses: Floats1, hues: Floats2) -> float:
    """Equation 8.1's median, from the nearest component in the colour plane and from one Gaussian in lightness."""
    measures = np.empty((2, len(hues)))
    mixture.measure(components, hues, 0.0, measures)
    ordered = measures[0]
    for i in range(len(hues)):
        squared, at = measures[1, i] ** 2 + ((lightnesses[i] - mean) / deviation) ** 2, i
        while at and ordered[at - 1] > squared:
            ordered[at] = ordered[at - 1]
            at -= 1
        ordered[at] = squared
    return float(np.sqrt(ordered[len(hues) // 2]))
