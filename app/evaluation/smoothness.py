"""The thesis's test for use without truth (9.1): does each centroid lie where the three before it point?"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from roomtrack.drivers.frame import Image
from roomtrack.errors import RoomtrackError
from roomtrack.evaluation.tracks import Tracks

WARNING = "Smoothness is a weak test: random positions pass it 95% of the time. Do not tune for it."
STUDENT_T = 12.71
"""For 95%, with one degree of freedom."""
# Equation 9.4 for a fit at times -1, 0 and 1, and a prediction at 2.
WIDENING = math.sqrt(1 + 1 / 3 + 2**2 / 2)
ROUNDING_PX = 1e-6


@dataclass(frozen=True)
class Smoothness:
    """The percentages of predictions that were right."""

    x: float
    y: float
    overall: float
    predictions: int
    warning: str = WARNING


def smoothness_of_tracks(tracks: Tracks) -> Smoothness:
    """Of the centre of each person's box."""
    order = np.lexsort((tracks.frames, tracks.ids))
    centres = tracks.boxes[order, :2] + tracks.boxes[order, 2:] / 2
    return _smoothness(centres, (np.diff(tracks.frames[order]) == 1) & (np.diff(tracks.ids[order]) == 0))


def smoothness_of_masks(masks: Iterable[Image]) -> Smoothness:
    """Of the centroid of all the foreground, which suits one person."""
    moments = (cv2.moments(mask, binaryImage=True) for mask in masks)
    sums = np.fromiter((each[name] for each in moments for name in ("m10", "m01", "m00")), float).reshape(-1, 3)
    seen = sums[:, 2] > 0
    return _smoothness(sums[seen, :2] / sums[seen, 2:], np.diff(np.flatnonzero(seen)) == 1)


def _smoothness(centroids: NDArray[np.float64], follows: NDArray[np.bool_]) -> Smoothness:
    """`follows` says, of each centroid after the first, whether it continues the path of the one before."""
    if len(follows) < 3 or not (unbroken := sliding_window_view(follows, 3).all(1)).any():
        raise RoomtrackError("Smoothness needs someone who is present for four frames in a row.")
    first, second, third, fourth = np.moveaxis(sliding_window_view(centroids, 4, axis=0), 2, 0)
    predicted = (first + second + third) / 3 + (third - first)
    # The residuals of a line through three points are in the ratio 1 : -2 : 1.
    sigma = abs(first - 2 * second + third) / math.sqrt(6)
    right = (abs(fourth - predicted) <= STUDENT_T * WIDENING * sigma + ROUNDING_PX)[unbroken]
    x, y = (100 * right.mean(0)).tolist()
    return Smoothness(x, y, (x + y) / 2, len(right))
