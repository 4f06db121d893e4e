"""One frame's way from pixels to blobs."""

import cv2
import numpy as np

from roomtrack.config import Config
from roomtrack.drivers.frame import Image
from roomtrack.kernels import filters, planes
from roomtrack.kernels.background import fill_holds
from roomtrack.kernels.compiler import prepare
from roomtrack.model import Explanation
from roomtrack.segmentation.background import CENTRES, Background
from roomtrack.segmentation.cleanup import Cleanup
from roomtrack.segmentation.difference import Difference
from roomtrack.segmentation.foreground import Foreground, Holds


class Segmenter:
    def __init__(self, config: Config) -> None:
        prepare(planes, filters)
        self._shape = config.picture.height, config.picture.width
        self._held = np.zeros(self._shape, np.uint8)
        self._score = np.zeros(self._shape, np.uint8)
        self._background = Background(self._shape)
        self._difference = Difference(self._shape)
        self.reconfigure(config)

    def reconfigure(self, config: Config) -> None:
        self.config = config
        self._cleanup = Cleanup(config)

    def segment(self, image: Image, elapsed_s: float, holds: Holds) -> Foreground:
        """`image` is BGR at the working size, and `holds` is what the tracker last said."""
        background = self._background
        picture = np.empty((3, *self._shape), np.uint8)
        planes.split_ycbcr(image, picture)
        for colour in picture[1], picture[2]:
            filters.smooth(colour, colour)  # Video carries colour at half resolution; finer colour is noise.
        fill_holds(holds, self._held)
        background.observe(picture, self._held, elapsed_s)
        distance, self._score = self._difference.measure(picture, background, self.config.detection)
        mask, runs, blobs = self._cleanup.clean(self._score)
        background.learn(picture, mask, self._held, elapsed_s, self.config.background)
        return Foreground(
            image,
            picture,
            mask,
            mask | background.objects,
            runs,
            blobs,
            background.stillness.copy(),
            distance,
            background.brightness,
            background.relearnt,
        )

    def explain(self) -> Explanation:
        """The pictures behind the last frame's mask."""
        ycrcb = cv2.convertScaleAbs(np.moveaxis(self._background.planes + CENTRES, 0, 2)[..., [0, 2, 1]])
        score = self._score.astype(np.float32) / 255
        return Explanation(
            np.asarray(cv2.cvtColor(ycrcb, cv2.COLOR_YCrCb2BGR), np.uint8), {"difference": score}, score, ()
        )
