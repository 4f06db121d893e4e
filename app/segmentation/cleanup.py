"""From a score to a mask and its blobs: two thresholds, a median, and closing."""

import numpy as np

from roomtrack.config import Config
from roomtrack.geometry.areas import draw_polygons
from roomtrack.kernels import blobs, filters
from roomtrack.kernels.arrays import Bytes2, Ints2
from roomtrack.kernels.compiler import prepare

FAINT, ON, STRONG = 38, 128, 230
VOTES = 4
"""One short of the median, which would erase a leg two pixels wide."""
STRONG_SHARE = 0.25
MOST_BLOBS = 128


class Cleanup:
    def __init__(self, config: Config) -> None:
        prepare(blobs, filters)
        shape = config.picture.height, config.picture.width
        self._rough, self._grown = np.zeros((2, *shape), np.uint8)
        self._runs = blobs.room_for_runs(shape)
        self._watched = ~draw_polygons(config.scene.ignore, shape) if config.scene.ignore else None
        self._strong_px = max(1, int(STRONG_SHARE * config.detection.min_area / 100 * self._rough.size))

    def clean(self, score: Bytes2) -> tuple[Bytes2, Ints2, int]:
        """A new mask, its runs and its number of blobs. A score of 128 is the threshold."""
        mask = np.empty_like(score)
        filters.vote(score, ON, VOTES, self._rough)
        filters.bridge(score, FAINT, self._rough)
        filters.vote(self._rough, 1, 1, self._grown)
        filters.vote(self._grown, 1, 9, mask)
        if self._watched is not None:
            mask &= self._watched
        count, found = blobs.find_runs(mask, self._runs)
        count, found = blobs.keep_strong(self._runs[:count], found, score, STRONG, self._strong_px, MOST_BLOBS, mask)
        return mask, self._runs[:count].copy(), found
