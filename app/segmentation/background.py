"""The picture of the empty room, and how it follows change."""

import cv2
import numpy as np

from roomtrack.config.sections.segmentation import BackgroundSettings
from roomtrack.kernels.pixels import background, blobs, ghosts, light, stillness
from roomtrack.kernels.pixels.planes import NEUTRAL
from roomtrack.kernels.support.arrays import Bytes2, Bytes3, Floats3
from roomtrack.kernels.support.compiler import prepare
from roomtrack.kernels.support.smoothing import share_of

CENTRES = np.array([0, NEUTRAL, NEUTRAL], np.float32)[:, None, None]
LEARN_EVERY_S = 0.15
SURVEY_EVERY_S = 2.0
VARIANCE_S = 6.8
RESTLESS_S = 0.7
MOVEMENT_LEVELS = 10
UPSET_SHARE = 0.4
SHADE_SLOWER = 9.6
GREY_LEVELS = 0.7
KNOCK = 0.12
_NEIGHBOURHOOD = np.ones((5, 5), np.uint8)


class Background:
    """Call `observe` before a frame is segmented, and `learn` after."""

    def __init__(self, shape: tuple[int, int]) -> None:
        prepare(background, blobs, ghosts, light, stillness)
        self.planes: Floats3 = np.zeros((3, *shape), np.float32)
        self.variance: Floats3 = np.zeros((2, *shape), np.float32)
        """Of lightness, and of either colour axis."""
        self.light = np.zeros(light.FIELDS, np.float32)
        self.contrast: Bytes2 = np.zeros(shape, np.uint8)
        self.objects: Bytes2 = np.zeros(shape, np.uint8)
        self.stillness: Bytes2 = np.full(shape, 255, np.uint8)
        self.relearnt = self.is_grey = False
        self.tint = 0.0, 0.0
        """The mean of each colour axis, over the mean lightness."""
        self.changes = 0
        """A running count of the pixels that have changed, in the picture or in the background."""
        self._anchor: Bytes3 | None = None
        self._gains, self._trust, self._support_s, self._unrest_s, self._timers_s = np.zeros((5, *shape), np.float32)
        self._slopes = np.zeros((3, *shape), np.float32)
        self._still, self._mask = np.zeros((2, *shape), np.uint8)
        self._runs = blobs.room_for_runs(shape)
        self._mean_lightness = self._age_s = self._unlearnt_s = self._surveyed_s = self._ticks = 0.0

    @property
    def brightness(self) -> float:
        return self._mean_lightness * float(self.light[light.GAIN])

    def observe(self, planes: Bytes3, held: Bytes2, elapsed_s: float) -> None:
        """Measure this frame's light and movement, and start again if no light explains the picture."""
        if self._anchor is None:
            self._anchor = planes.copy()
            self.planes[:] = planes - CENTRES
            self._survey()
        light.measure_light(planes, self.planes, self.contrast, held, self.light)
        facts = self.light.tolist()
        # Someone close to the camera also upsets much of the picture, but leaves the rest exactly as it was.
        relit = facts[light.UPSET] > UPSET_SHARE + facts[light.UNCHANGED]
        knocked = facts[light.SHAKE] > KNOCK + 1.5 * facts[light.PLAIN_UPSET]
        recoloured = abs(facts[light.SATURATION] / facts[light.GAIN] - 1) > 0.5
        self.relearnt = relit or knocked or recoloured
        if self.relearnt:
            self._relearn(planes, held)
        self._ticks += elapsed_s / stillness.TICK_S
        ticks = int(self._ticks + 1e-6)
        self._ticks -= ticks
        tolerance = int(MOVEMENT_LEVELS + 3 * self.light[light.NOISE])
        self.changes += stillness.count_stillness(planes, self._anchor, tolerance, ticks, self.stillness)

    def learn(
        self,
        planes: Bytes3,
        mask: Bytes2,
        held: Bytes2,
        distance: Bytes2,
        elapsed_s: float,
        settings: BackgroundSettings,
    ) -> None:
        self._mask = mask
        self._unlearnt_s += elapsed_s
        if self._unlearnt_s < LEARN_EVERY_S:
            return
        elapsed_s, self._unlearnt_s = self._unlearnt_s, 0.0
        self._age_s += elapsed_s
        self.changes += mask.size
        background.choose_gains(
            mask,
            held,
            self.stillness,
            distance,
            share_of(elapsed_s, settings.adapt_s * (SHADE_SLOWER if cv2.hasNonZero(held) else 1)),
            settings.settle_s,
            elapsed_s,
            share_of(elapsed_s, settings.adapt_s),
            share_of(elapsed_s, settings.covered_s) if settings.covered_s else 0.0,
            share_of(elapsed_s, min(VARIANCE_S, self._age_s + 0.2)),
            share_of(elapsed_s, RESTLESS_S),
            self._support_s,
            self._unrest_s,
            self._gains,
            self._trust,
        )
        self._judge_still_blobs(planes, mask, held)
        background.follow_objects(mask, held, settings.object_s, elapsed_s, self._gains, self._timers_s, self.objects)
        if cv2.hasNonZero(self.objects):  # Noise keeps some of an object's pixels from settling with the rest.
            cv2.morphologyEx(self.objects, cv2.MORPH_CLOSE, _NEIGHBOURHOOD, self.objects)
        background.learn(planes, self.light, self._gains, self._trust, self.planes, self.variance)
        if settings.momentum:
            background.coast(planes, self._gains, settings.momentum, self._slopes, self.planes)
        if self._age_s - self._surveyed_s > SURVEY_EVERY_S or abs(self.light[light.GAIN] - 1) > 0.03:
            self._survey()

    def _judge_still_blobs(self, planes: Bytes3, mask: Bytes2, held: Bytes2) -> None:
        stillness.still_foreground(mask, self.stillness, held, self._still)
        count, found = blobs.find_runs(self._still, self._runs)
        runs = self._runs[:count]
        ghosts.judge_blobs(runs, found, planes, self.planes, mask, held, self.stillness, self._support_s, self._gains)

    def _relearn(self, planes: Bytes3, held: Bytes2) -> None:
        self._gains[:] = (held == 0) | (cv2.dilate(self._mask, _NEIGHBOURHOOD[:3, :3]) == 0)
        self.changes += held.size
        self._trust.fill(0)
        self._support_s.fill(0)
        background.learn(planes, self.light, self._gains, self._trust, self.planes, self.variance)
        self.objects.fill(0)
        self._survey()
        light.measure_light(planes, self.planes, self.contrast, held, self.light)

    def _survey(self) -> None:
        lightness = cv2.convertScaleAbs(self.planes[0])
        cv2.morphologyEx(lightness, cv2.MORPH_GRADIENT, _NEIGHBOURHOOD, self.contrast)
        self._mean_lightness = cv2.mean(lightness)[0]
        colours = self.planes[1:, ::8, ::8].reshape(2, -1)
        self.is_grey = bool(np.abs(colours).mean() < GREY_LEVELS)
        first, second = colours.sum(1).tolist()
        light_sum = colours.shape[1] * (self._mean_lightness + light.BLACK_OFFSET)
        self.tint = first / light_sum, second / light_sum
        self._surveyed_s = self._age_s
