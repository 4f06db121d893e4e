"""One colour for the whole person (thesis 7.1)."""

import math

import numpy as np

from roomtrack.kernels.arrays import Floats1, Floats2
from roomtrack.kernels.silhouettes import BANDS, BINS, LEVELS
from roomtrack.tracking.appearance import BIN_COLOURS, Sample

HALF_WAY = 1.6
"""The difference between two means, in bins of the palette, that is a distance of a half."""
LEAST_VARIANCE = 0.15
_POWERS = np.vstack([np.ones(BINS, np.float32), BIN_COLOURS, BIN_COLOURS**2]).T.copy()
_LEVELS = np.arange(LEVELS, dtype=np.float32)


class MeanColour:
    """Only the mean tells people apart. Each band's own mean and spread are kept to draw `table`."""

    def __init__(self, sample: Sample) -> None:
        self._sums = _sums(sample)
        self.learn(sample, 1.0)

    def learn(self, sample: Sample, share: float) -> None:
        self._sums += share * (_sums(sample) - self._sums)
        self.mean = _mean(self._sums)
        moments = self._sums[:, 1:, None] / (self._sums[:, :1, None] + 1e-6)
        variances = np.maximum(moments[:, 3:] - moments[:, :3] ** 2, LEAST_VARIANCE)
        curves = np.exp(np.maximum((_LEVELS - moments[:, :3]) ** 2 / (-2 * variances), -15))
        curves /= curves.sum(2, keepdims=True)
        self.table: Floats2 = np.einsum("bi,bj,bk->bijk", *curves.swapaxes(0, 1), order="C").reshape(BANDS, BINS)

    def distance(self, sample: Sample) -> float:
        return 1 - math.pow(0.5, math.dist(_mean(_sums(sample)).tolist(), self.mean.tolist()) / HALF_WAY)


def _sums(sample: Sample) -> Floats2:
    """For each band: how much of the body is in it, then the sums of its colours and of their squares."""
    sums: Floats2 = sample.histogram @ _POWERS * sample.shape.reshape(BANDS, -1).sum(1, keepdims=True)
    return sums


def _mean(sums: Floats2) -> Floats1:
    totals: Floats1 = sums.sum(0)
    return np.asarray(totals[1:4] / (totals[0] + 1e-6))
