"""A person's colours as Gaussian mixtures, compared by the median Mahalanobis distance (thesis 8.2.1)."""

import math

import numpy as np

from roomtrack.kernels.arrays import Floats1, Floats2
from roomtrack.kernels.bodies import BANDS, BINS, LEVELS, SHAPE_ROWS
from roomtrack.kernels.swatches import list_colours
from roomtrack.segmentation.mixture import Mixture
from roomtrack.tracking.appearance import BIN_COLOURS, Sample

PARTS = 4
UNITS_PER_BIN = 7.0
"""The mixture's least deviation is one unit."""
MOST_COMPONENTS, MEMORY = 3, 5
ADAPT_SHARE, REFIT_SHARE = 0.15, 0.6
"""Smaller shares are saved up, since the mixture moves in steps of one in MEMORY + 1."""
FEWEST_POINTS = 4
LEAST_LIGHTNESS_VARIANCE = 0.1
OWN_MEDIAN, HALF_WAY = 1.0, 1.3
"""A median up to the first is a distance of 0, and the second more than that is a half."""
_QUARTERS = np.array([[[-1, -1]], [[-1, 1]], [[1, -1]], [[1, 1]]], np.float32) / 4
_HUES = np.ascontiguousarray(UNITS_PER_BIN * (BIN_COLOURS[1:, : LEVELS**2].T + _QUARTERS))
"""(4, LEVELS², 2): points in each bin of the colour plane, since a component can be narrower than a bin."""
_LIGHTNESSES = np.arange(LEVELS)


class ColourMixture:
    def __init__(self, sample: Sample) -> None:
        self.table = np.zeros((BANDS, BINS), np.float32)
        self._parts: dict[int, _Part] = {}
        self._saved_share = 0.0
        self.learn(sample, 1.0)

    def learn(self, sample: Sample, share: float) -> None:
        self._saved_share += share
        if self._saved_share < ADAPT_SHARE:
            return
        share, self._saved_share = min(self._saved_share, 1.0), 0.0
        for index, colours in _colours_by_part(sample).items():
            if index not in self._parts or share >= REFIT_SHARE:
                self._parts[index] = _Part(colours)
            else:
                self._parts[index].adapt(colours, share)
            self.table.reshape(PARTS, -1, BINS)[index] = self._parts[index].chances()

    def distance(self, sample: Sample) -> float:
        parts = self._parts
        medians = [
            parts[index].median(colours) for index, colours in _colours_by_part(sample).items() if index in parts
        ]
        likenesses = [math.pow(0.5, max(median - OWN_MEDIAN, 0) / HALF_WAY) for median in medians]
        return 1 - sum(likenesses) / max(len(likenesses), 1)


class _Part:
    """The thesis's mixture in the colour plane, and one Gaussian of lightness, without which black is white."""

    def __init__(self, colours: Floats2) -> None:
        self._hues = Mixture(most_components=MOST_COMPONENTS, memory=MEMORY)
        self._hues.fit(UNITS_PER_BIN * colours[:, 1:])
        self._mean, self._square = _moments(colours[:, 0])

    def adapt(self, colours: Floats2, share: float) -> None:
        self._hues.adapt(UNITS_PER_BIN * colours[:, 1:])
        mean, square = _moments(colours[:, 0])
        self._mean += share * (mean - self._mean)
        self._square += share * (square - self._square)

    def median(self, colours: Floats2) -> float:
        in_plane = self._hues.mahalanobis(UNITS_PER_BIN * colours[:, 1:])
        distances = np.hypot(in_plane, (colours[:, 0] - self._mean) / self._deviation)
        distances.sort()
        return float(distances[len(distances) // 2])

    def chances(self) -> Floats1:
        hues = np.exp(self._hues.log_density(_HUES.reshape(-1, 2))).reshape(len(_HUES), -1).sum(0)
        chances = np.outer(np.exp(-0.5 * ((_LIGHTNESSES - self._mean) / self._deviation) ** 2), hues).ravel()
        return np.asarray(np.maximum(chances / chances.sum(), 1e-12), np.float32)

    @property
    def _deviation(self) -> float:
        return math.sqrt(self._square - self._mean**2 + LEAST_LIGHTNESS_VARIANCE)


def _moments(values: Floats1) -> tuple[float, float]:
    return float(values.sum()) / len(values), float(values @ values) / len(values)


def _colours_by_part(sample: Sample) -> dict[int, Floats2]:
    left, top, right, bottom = sample.edges
    parts, height = {}, (bottom - top) / PARTS
    for index, shape in enumerate(sample.shape.reshape(PARTS, SHAPE_ROWS // PARTS, -1)):
        colours, edges = (
            np.empty((shape.size, 3), np.float32),
            (left, top + index * height, right, top + (index + 1) * height),
        )
        count = list_colours(shape, *edges, sample.foreground.planes, sample.palette.levels, colours)
        if count >= FEWEST_POINTS:
            parts[index] = colours[:count]
    return parts
