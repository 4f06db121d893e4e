"""Detections as users give them, and as the tracker takes them."""

from collections.abc import Sequence

import numpy as np

from roomtrack.drivers.frame import Detection, Size
from roomtrack.errors import RoomtrackError
from roomtrack.kernels.pixels.decoding import DETECTION_FIELDS, ERRORS, SCORE
from roomtrack.kernels.support.arrays import Doubles2

Detections = Doubles2
"""A row each, in working pixels, as `kernels.pixels.decoding` lays them out."""
NO_DETECTIONS: Detections = np.zeros((0, DETECTION_FIELDS))
LEAST_SCORE = 0.1
MOST_DETECTIONS, MOST_GIVEN = 100, 10_000
GIVEN_ERROR = 0.015
"""To expect of the user's detector, as a share of a box's side."""


def read_detections(given: Sequence[Detection]) -> list[Detection]:
    """The surest of them as plain numbers, or a message that says what is wrong."""
    wanted = "Each detection must be five numbers: left, top, width, height and a score from 0 to 1."
    if len(given) > MOST_GIVEN:
        raise RoomtrackError(f"{len(given)} detections in one frame are over the limit of {MOST_GIVEN}.")
    try:
        rows = np.array(given, float).reshape(len(given), 5)
    except (TypeError, ValueError):
        raise RoomtrackError(wanted) from None
    if not np.isfinite(rows).all() or (rows[:, 2:] < 0).any() or (rows[:, SCORE] > 1).any():
        raise RoomtrackError(wanted)
    surest = rows[np.argsort(-rows[:, SCORE], kind="stable")[:MOST_DETECTIONS]]
    return [(left, top, width, height, score) for left, top, width, height, score in surest.tolist()]


def stretch_of(source: Size, working: Size) -> float:
    """A working pixel's true width over its height."""
    return source[0] * working[1] / (source[1] * working[0])


def from_corners(rows: Doubles2, error: float) -> Detections:
    """`rows` hold left, top, right, bottom and a score. `error` is a share of a box's side."""
    detections = np.empty((len(rows), DETECTION_FIELDS))
    detections[:, :ERRORS] = rows
    detections[:, ERRORS : ERRORS + 2] = detections[:, ERRORS + 2 :] = error * (rows[:, 2:4] - rows[:, :2] + 4)
    return detections


def from_boxes(boxes: Sequence[Detection], source: Size, working: Size) -> Detections:
    rows = np.array(boxes).reshape(-1, 5)
    rows[:, 2:4] += rows[:, :2]
    rows[:, :4] = (rows[:, :4] * np.divide(working * 2, source * 2)).clip(0, working * 2)
    return from_corners(rows[(rows[:, 2:4] - rows[:, :2] >= 1).all(1) & (rows[:, SCORE] >= LEAST_SCORE)], GIVEN_ERROR)


def as_boxes(detections: Detections, working: Size, source: Size) -> list[Detection]:
    across, down = source[0] / working[0], source[1] / working[1]
    return [
        (left * across, top * down, (right - left) * across, (bottom - top) * down, score)
        for left, top, right, bottom, score in detections[:, :ERRORS].tolist()
    ]
