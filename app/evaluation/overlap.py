"""Which box is which."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roomtrack.evaluation.tracks import Boxed
from roomtrack.model import Person


def overlaps(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Intersection over union, (n, m), of n boxes with m. A box is left, top, width and height."""
    a, b = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    starts, ends = np.maximum(a[..., :2], b[..., :2]), np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    sides = np.maximum(ends - starts, 0)
    both = sides[..., 0] * sides[..., 1]
    either = a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - both
    return np.asarray(both / np.maximum(either, np.finfo(float).eps))


def best_pairs(overlap: NDArray[np.float64], least: float) -> list[tuple[int, int]]:
    """The rows and columns, each used once, that overlap most in all, with no pair under `least`."""
    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(np.where(overlap >= least, overlap, 0), maximize=True)
    return [pair for pair in zip(rows.tolist(), columns.tolist(), strict=True) if overlap[pair] >= least]


def pair_people(truth: Sequence[Boxed], found: Sequence[Person], least: float) -> dict[int, Person]:
    """The person reported for each true id that has one."""
    if not (truth and found):
        return {}
    overlap = overlaps([each.box for each in truth], [each.box for each in found])
    return {truth[row].id: found[column] for row, column in best_pairs(overlap, least)}
