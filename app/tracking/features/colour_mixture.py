"""A person's colours as Gaussian mixtures, compared by the median Mahalanobis distance (thesis 8.2.1)."""

import math

import numpy as np

from roomtrack.kernels.arrays import Doubles1, Floats1, Floats2
from roomtrack.kernels.silhouettes import BANDS, BINS, LEVELS
from roomtrack.kernels.swatches import UNITS_PER_BIN, list_colours, median_distance
from roomtrack.segmentation.mixture import Mixture
from roomtrack.tracking.appearance import BIN_COLOURS, Sample

MOST_COMPONENTS, MEMORY = 2, 5
ADAPT_SHARE, REFIT_SHARE = 0.15, 0.6
"""Smaller shares are saved up, since the mixture moves in steps of one in MEMORY + 1."""
FEWEST_POINTS = 4
LEAST_LIGHTNESS_VARIANCE = 0.1
OWN_MEDIAN, HALF_WAY = 1.0, 1.3
"""A median up to the first is a distance of 0, and the second more than that is a half."""
_QUARTERS = np.array([[[-1, -1]], [[-1, 1]], [[1, -1]], [[1, 1]]], np.float32) / 4
_HUES = np.array(UNITS_PER_BIN * (BIN_COLOURS[1:, : LEVELS**2].T + _QUARTERS), np.float32, order="C")
"""(4, LEVELS², 2): points in each bin of the colour plane, since a component can be narrower than a bin."""
_LIGHTNESSES = np.arange(LEVELS)


class ColourMixture:
    """One mixture for each band of the body. A single median would ignore everything but the largest garment."""

    def __init__(self, sample: Sample) -> None:
        self.table = np.zeros((BANDS, BINS), np.float32)
        self._bands: dict[int, _Band] = {}
        self._saved_share = 0.0
        self.learn(sample, 1.0)

    def learn(self, sample: Sample, share: float) -> None:
        self._saved_share += share
        if self._saved_share < ADAPT_SHARE:
            return
        share, self._saved_share = min(self._saved_share, 1.0), 0.0
        for index, colours in _colours_by_band(sample).items():
            if index not in self._bands or share >= REFIT_SHARE:
                self._bands[index] = _Band(*colours)
            else:
                self._bands[index].adapt(*colours, share)
            self.table[index] = self._bands[index].chances()

    def distance(self, sample: Sample) -> float:
        bands, seen = self._bands, _colours_by_band(sample)
        medians = [bands[index].median(*colours) for index, colours in seen.items() if index in bands]
        likenesses = [math.pow(0.5, max(median - OWN_MEDIAN, 0) / HALF_WAY) for median in medians]
        return 1 - sum(likenesses) / max(len(likenesses), 1)


class _Band:
    """The thesis's mixture in the colour plane, and one Gaussian of lightness, without which black is white."""

    def __init__(self, lightnesses: Floats1, hues: Floats2) -> None:
        self._hues = Mixture(most_components=MOST_COMPONENTS, memory=MEMORY)
        self._hues.fit(hues)
        self._mean = self._square = 0.0
        self._follow(lightnesses, 1.0)

    def adapt(self, lightnesses: Floats1, hues: Floats2, share: float) -> None:
        self._hues.adapt(hues)
        self._follow(lightnesses, share)

    def median(self, lightnesses: Floats1, hues: Floats2) -> float:
        return median_distance(self._hues.components, self._mean, self._deviation, lightnesses, hues)

    def chances(self) -> Doubles1:
        hues = np.exp(self._hues.log_density(_HUES.reshape(-1, 2))).reshape(len(_HUES), -1).sum(0)
        chances = np.outer(np.exp(-0.5 * ((_LIGHTNESSES - self._mean) / self._deviation) ** 2), hues).ravel()
        return np.asarray(np.maximum(chances / chances.sum(), 1e-12))

    def _follow(self, lightnesses: Floats1, share: float) -> None:
        self._mean += share * (float(lightnesses.sum()) / len(lightnesses) - self._mean)
        self._square += share * (float(lightnesses @ lightnesses) / len(lightnesses) - self._square)
        self._deviation = math.sqrt(self._square - self._mean**2 + LEAST_LIGHTNESS_VARIANCE)


def _colours_by_band(sample: Sample) -> dict[int, tuple[Floats1, Floats2]]:
    cells, counts = sample.shape.size // BANDS, np.zeros(BANDS, np.int32)
    lightnesses, hues = np.empty((BANDS, cells), np.float32), np.empty((BANDS, cells, 2), np.float32)
    list_colours(
        sample.shape, *sample.edges, sample.foreground.planes, sample.palette.levels, lightnesses, hues, counts
    )
    return {
        band: (lightnesses[band, :count], hues[band, :count])
        for band, count in enumerate(counts.tolist())
        if count >= FEWEST_POINTS
    }
