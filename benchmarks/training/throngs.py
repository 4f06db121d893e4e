"""Crowds of real people: a clip's own people, laid over it again backwards, mirrored, or in other colours."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.training.folders import Clip
from roomtrack import Tracker
from roomtrack.tracking.track import FULL

IN_VIEW = 0.5
"""Someone who shows less than this share of the thinnest silhouette is not scored."""
IDS = 1000


class Layer(NamedTuple):
    backwards: bool
    mirrored: bool
    channels: tuple[int, int, int]


def measure_depths(clip: Clip, frames: list[np.ndarray]) -> list[np.ndarray]:
    """For each pixel that shows someone, the row of their feet, and else 0."""
    tracker, depths = Tracker(), []
    for number, frame in enumerate(frames):
        result, depth = tracker.update(frame, number / clip.facts["fps"]), np.zeros(frame.shape[:2], np.uint8)
        for left, top, width, height in sorted(
            (person.box for person in result.people), key=lambda box: box[1] + box[3]
        ):
            depth[int(top) : int(top + height) + 1, int(left) : int(left + width) + 1] = top + height
        depths.append(depth & cv2.resize(result.mask, depth.shape[::-1], interpolation=cv2.INTER_NEAREST))
    return depths


def throng(
    clip: Clip, frames: list[np.ndarray], depths: list[np.ndarray], layers: Sequence[Layer]
) -> tuple[list[np.ndarray], np.ndarray]:
    """Frames and MOTChallenge rows. The clip's labelled frames must be evenly spaced."""
    first, last, truth = clip.facts["labelled"][0], clip.facts["labelled"][-1], clip.truth()
    pictures, rows = [], []
    for number in range(first, last + 1):
        picture, nearest, people = frames[number - 1].copy(), np.zeros_like(depths[0]), []
        for place, layer in enumerate([Layer(False, False, (0, 1, 2)), *layers]):
            source, across = first + last - number if layer.backwards else number, -1 if layer.mirrored else 1
            depth = depths[source - 1][:, ::across]
            share = cv2.GaussianBlur((depth > nearest).astype(np.float32), (3, 3), 0.5)[..., None]
            picture = picture + share * (frames[source - 1][:, ::across, layer.channels] - picture.astype(np.float32))
            nearest = np.maximum(nearest, depth)
            for _, person, left, top, width, height, scored in truth[truth[:, 0] == source].tolist():
                left = picture.shape[1] + 2 - left - width if layer.mirrored else left
                people.append((depth, [number - first + 1, person + IDS * place, left, top, width, height, scored]))
        pictures.append(picture.round().astype(np.uint8))
        for depth, row in people:
            left, top, width, height = (max(round(each), 1) for each in row[2:6])
            own, front = (each[top - 1 :, left - 1 :][:height, :width] for each in (depth, nearest))
            row[6] *= np.count_nonzero(front[own > 0] == own[own > 0]) >= IN_VIEW * FULL * own.size
            rows.append(row)
    return pictures, np.array(rows)
