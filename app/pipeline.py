"""The synchronous core."""

from dataclasses import dataclass

import cv2
import numpy as np

from roomtrack.config import Config
from roomtrack.drivers.frame import Frame, Image
from roomtrack.drivers.reduce import reduce_image
from roomtrack.model import Box, Explanation, Person, Result

FEEDBACK_LAG = 2


@dataclass(slots=True)
class Segmented:
    frame: Frame
    index: int
    mask: Image


class Tracker:
    """Frames in, people out. It has no threads, clock or files."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config or Config()
        self.explain = False
        self._first: Image | None = None
        self._count = 0

    def prepare(self) -> None:
        """Compile or load every kernel that these settings need, so that no frame waits for it."""

    def reconfigure(self, config: Config) -> None:
        """Use `config` from the next frame segmented, keeping the people and the background. Any thread may call."""
        self.config = config

    def update(self, image: Image, time: float) -> Result:
        return self.process(Frame(image, time))

    def process(self, frame: Frame) -> Result:
        return self.track(self.segment(frame))

    def segment(self, frame: Frame) -> Segmented:
        """The first half of `process`. Call it for frame n only once `track` has returned for n - FEEDBACK_LAG."""
        image = reduce_image(frame.image, (self.config.picture.width, self.config.picture.height))
        if self._first is None:
            self._first = image.copy()
        self._count += 1
        changed = cv2.absdiff(image, self._first).max(2) > 3 * self.config.detection.threshold
        return Segmented(frame, self._count - 1, changed.astype(np.uint8) * np.uint8(255))

    def track(self, segmented: Segmented) -> Result:
        """The second half of `process`, which may run on another thread."""
        frame, mask = segmented.frame, segmented.mask
        size = frame.source_size or (frame.image.shape[1], frame.image.shape[0])
        scale = np.tile(np.divide(size, mask.shape[::-1]), 2)
        blobs = [row for row in cv2.connectedComponentsWithStats(mask)[2][1:] if row[4] > 60]
        people = [Person(n + 1, Box(*(row[:4] * scale).tolist())) for n, row in enumerate(blobs)]
        result = Result(self.config.name, segmented.index, frame.time, size, frame.signal, people, mask)
        if self.explain and self._first is not None:
            score = (mask / 255).astype(np.float32)
            result.explanation = Explanation(self._first, {"difference": score}, score, ())
        return result
