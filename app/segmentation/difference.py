"""The cue that the defaults rely on."""

import numpy as np

from roomtrack.config.sections.segmentation import DetectionSettings
from roomtrack.kernels.pixels import difference, filters
from roomtrack.kernels.support.arrays import Bytes2, Bytes3
from roomtrack.kernels.support.compiler import prepare
from roomtrack.segmentation.background import Background

WELL_LIT, DIMMEST, DIM_POWER = 120.0, 0.25, 0.63
"""Everything has less contrast in a dim room, so the threshold falls with its brightness."""
GREY_SHARE = 0.58
"""With no colour to go by, lightness must do all the work."""
NOISE_SHARE = 0.0005
"""Until more of the pixels than this have changed, the last measurement stands. That halves a still room's cost."""


class Difference:
    def __init__(self, shape: tuple[int, int]) -> None:
        prepare(difference, filters)
        self._scratch, self._cue, self._distance = np.zeros((3, *shape), np.uint8)
        self._settings: DetectionSettings | None = None
        self._changes = 0

    def measure(self, planes: Bytes3, background: Background, settings: DetectionSettings) -> tuple[Bytes2, Bytes2]:
        """A picture of distances that is never written again, and the cue made from it, which is."""
        if settings is self._settings and background.changes - self._changes < NOISE_SHARE * self._cue.size:
            return self._distance, self._cue
        self._settings, self._changes = settings, background.changes
        dimness = min(max(background.brightness / WELL_LIT, DIMMEST), 1.0) ** DIM_POWER
        dimness *= GREY_SHARE if background.is_grey else 1
        distance = self._distance = np.empty_like(self._cue)
        difference.measure_distance(
            planes,
            background.planes,
            background.variance,
            background.contrast,
            background.light,
            settings.threshold * dimness,
            settings.noise_factor,
            settings.shadow,
            distance,
            self._scratch,
        )
        difference.favour_outlines(self._scratch, distance)
        filters.brightest(distance, self._scratch)
        difference.sharpen(distance, self._scratch, self._cue)
        return distance, self._cue
