"""One colour for the whole person (thesis 7.1)."""

import math

import numpy as np

from roomtrack.kernels.arrays import Floats1
from roomtrack.kernels.bodies import BANDS, BINS
from roomtrack.tracking.appearance import BIN_COLOURS, Sample

HALF_WAY = 1.3
"""The difference between two means, in bins of the palette, that is a distance of a half."""
_POWERS = np.vstack([np.ones(BINS, np.float32), BIN_COLOURS, BIN_COLOURS**2])


class MeanColour:
    """The spread about the mean is kept only to draw `table`."""

    def __init__(self, sample: Sample) -> None:
        self.table = np.zeros((BANDS, BINS), np.float32)
        self._moments = np.zeros(6, np.float32)
        self.learn(sample, 1.0)

    @property
    def mean(self) -> Floats1:
        return self._moments[:3]

    def learn(self, sample: Sample, share: float) -> None:
        if (moments := _moments(sample)) is None:
            return
        self._moments += share * (moments - self._moments)
        variances = np.maximum(self._moments[3:] - self.mean**2, 0.15)
        chances = np.exp(np.maximum(-0.5 / variances @ (BIN_COLOURS - self.mean[:, None]) ** 2, -30))
        self.table[:] = chances / chances.sum()

    def distance(self, sample: Sample) -> float:
        if (moments := _moments(sample)) is None:
            return 1.0
        apart = math.dist(moments[:3].tolist(), self.mean.tolist())
        return 1 - math.pow(0.5, apart / HALF_WAY)


def _moments(sample: Sample) -> Floats1 | None:
    """The mean, then the mean square, on each axis. Bands count by how much of the body is in them."""
    sums: Floats1 = _POWERS @ (sample.shape.reshape(BANDS, -1).sum(1) @ sample.histogram)
    return sums[1:] / sums[0] if sums[0] else None
