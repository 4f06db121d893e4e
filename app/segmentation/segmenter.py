"""One frame's way from pixels to blobs."""

import cv2
import numpy as np
from numpy.typing import NDArray

from roomtrack.config import Config
from roomtrack.config.sections.segmentation import ColourSettings
from roomtrack.drivers.frame import Image
from roomtrack.kernels.pixels import relighting
from roomtrack.kernels.pixels.background import fill_holds, find_unexpected
from roomtrack.kernels.support.arrays import Bytes2, Bytes3
from roomtrack.kernels.support.compiler import prepare
from roomtrack.kernels.support.rectangles import Edges
from roomtrack.model import Explanation
from roomtrack.segmentation.background import CENTRES, Background
from roomtrack.segmentation.cleanup import Cleanup
from roomtrack.segmentation.colour_space import WorkingSpace
from roomtrack.segmentation.difference import Difference
from roomtrack.segmentation.evidence import Evidence
from roomtrack.segmentation.foreground import Foreground, Holds
from roomtrack.segmentation.fusion import Fusion


class Segmenter:
    def __init__(self, config: Config) -> None:
        shape = config.picture.height, config.picture.width
        prepare(relighting)
        self.config = config
        self._held = np.zeros(shape, np.uint8)
        self._score = np.zeros(shape, np.uint8)
        self._space = WorkingSpace(config.colour)
        self._background = Background(shape)
        self._difference = Difference(shape)
        self._fusion = Fusion(config, {})
        self._cleanup = Cleanup(config)

    def reconfigure(self, config: Config) -> None:
        """The working size and planes stay as they were."""
        self.config = config
        self._fusion = Fusion(config, self._fusion.cues)
        self._cleanup = Cleanup(config)

    def segment(self, image: Image, elapsed_s: float, holds: Holds) -> Foreground:
        """`image` is BGR at the working size, and `holds` is what the tracker last said."""
        config, background, held = self.config, self._background, self._held
        planes = self._space.planes(image)
        fill_holds(holds, held)
        background.observe(planes, held, elapsed_s)
        distance, difference = self._difference.measure(planes, background, config.detection)
        evidence = Evidence(config, image, planes, elapsed_s, background, holds, held, difference, changed=difference)
        self._score = self._fusion.score(evidence)
        if config.fusion.median:
            self._score = np.asarray(cv2.medianBlur(self._score, 3), np.uint8)
        mask, runs, blobs = self._cleanup.clean(self._score)
        self._fusion.learn(evidence, mask)
        background.learn(planes, mask, held, distance, elapsed_s, config.background)
        return Foreground(
            image,
            planes,
            mask,
            mask | background.objects,
            runs,
            blobs,
            background.stillness.copy(),
            distance,
            background.brightness,
            background.relearnt,
            background.tint,
        )

    def colour_planes(self, foreground: Foreground) -> tuple[Bytes3, Bytes3]:
        """Y, Cb and Cr of the last frame, and of the background in its light."""
        expected = np.empty_like(foreground.planes)
        relighting.relight(self._background.planes, self._background.light, expected)
        if self.config.colour.planes == "ycbcr":
            return foreground.planes, expected
        space = WorkingSpace(ColourSettings())
        return space.planes(foreground.image), space.planes(self._space.image(expected.astype(np.float32)))

    def find_newcomers(self, foreground: Foreground) -> list[Edges]:
        """What moves where the tracker expects nobody."""
        if not foreground.blobs:
            return []
        found, least_px = np.zeros((foreground.blobs, 5)), self.config.detection.min_area / 200 * self._held.size
        find_unexpected(foreground.runs, self._held, foreground.stillness, found)
        return [(left, top, right, bottom) for left, top, right, bottom, area in found.tolist() if area > least_px]

    def explain(self, foreground: Foreground) -> Explanation:
        """The pictures behind the last frame's mask. Rejections are in working pixels."""
        cues = {name: _as_share(picture) for name, picture in self._fusion.pictures.items()}
        rejections = self._cleanup.list_rejections(self._score, foreground.mask)
        background = self._space.image(self._background.planes + CENTRES)
        return Explanation(background, cues, _as_share(self._score), rejections)


def _as_share(picture: Bytes2) -> NDArray[np.float32]:
    return np.asarray(picture / np.float32(255), np.float32)
