"""Which detector looks at a frame, if any. It goes by the frames' times, so a replay asks at the same frames."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from roomtrack.config import Config
from roomtrack.config.sections.tracking import NO_MODEL
from roomtrack.detection.built_in import BuiltIn
from roomtrack.detection.crops import crop_around, crop_whole, with_context
from roomtrack.detection.detections import Detections, from_boxes, stretch_of
from roomtrack.detection.yolo import Yolo
from roomtrack.drivers.frame import Detection, Image, Size
from roomtrack.files import expand_home
from roomtrack.kernels.support.rectangles import Edges
from roomtrack.segmentation.foreground import Foreground
from roomtrack.segmentation.segmenter import Segmenter

FEEDBACK_LAG = 2
"""Segmentation hears from the tracker this many frames late, so that the two can overlap."""
BUSY_S, IDLE_S = 0.15, 4.0
"""The least and the most time between two looks."""
SURVEY_S = 1.0
"""The built-in network sees the whole picture this often while something moves and nobody is followed."""
TRUST_GIVEN_S = IDLE_S + 2
"""After the last detections that came with a frame, no other detector is asked for this long."""
ROUNDING_S = 1e-3


class Look(NamedTuple):
    detections: Detections | None = None
    given: Sequence[Detection] | None = None
    """The same in the source's pixels, if a recording of the working picture could not find them again."""
    from_blobs: bool = False
    """It is time for a look, but there is no model."""
    areas: Sequence[Edges] | None = None
    """The parts of the picture that it took in, or None for all of it."""

    def took_in(self, edges: Edges) -> bool:
        x, y = (edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2
        return self.areas is None or any(a <= x <= c and b <= y <= d for a, b, c, d in self.areas)


class Request(NamedTuple):
    """Where the tracks are and will be: those that need a look, and the others."""

    due: Sequence[Edges] = ()
    others: Sequence[Edges] = ()


NO_LOOK, BLOB_LOOK = Look(), Look(from_blobs=True)


class Schedule:
    def __init__(self, config: Config) -> None:
        self._size = config.picture.width, config.picture.height
        self._unlooked_s = self._unsurveyed_s = self._ungiven_s = math.inf
        self._choose(config.detector.model)

    def reconfigure(self, config: Config) -> None:
        if config.detector.model != self._model:
            self._choose(config.detector.model)

    def look(
        self,
        image: Image,
        source: Size,
        given: Sequence[Detection] | None,
        segmenter: Segmenter,
        foreground: Foreground,
        elapsed_s: float,
        request: Request,
    ) -> Look:
        self._unlooked_s += elapsed_s
        self._unsurveyed_s += elapsed_s
        self._ungiven_s = self._ungiven_s + elapsed_s if given is None else 0.0
        if given is not None:
            return self._take(given, source)
        if self._ungiven_s < TRUST_GIVEN_S or self._unlooked_s + ROUNDING_S < BUSY_S:
            return NO_LOOK
        newcomers = segmenter.find_newcomers(foreground)
        is_unexplained = newcomers and not (request.due or request.others)
        survey = foreground.relearnt or self._unsurveyed_s + ROUNDING_S >= (SURVEY_S if is_unexplained else IDLE_S)
        if not (survey or newcomers or request.due):
            return NO_LOOK
        self._unlooked_s = 0.0
        if survey or not isinstance(self._detector, BuiltIn):
            self._unsurveyed_s, request = 0.0, Request([*request.due, *request.others])
        if isinstance(self._detector, Yolo):
            return self._take(self._detector.detect(image, source), source)
        if not self._detector:
            return BLOB_LOOK
        stretch = stretch_of(source, self._size)
        crops = crop_around([*request.due, *map(with_context, newcomers)], request.others, self._size, stretch)
        whole = crop_whole(self._size, stretch) if survey else None
        detections = self._detector.detect(*segmenter.colour_planes(foreground), crops, whole)
        return Look(detections, areas=None if survey else [crop.edges for crop in crops])

    def _take(self, given: Sequence[Detection], source: Size) -> Look:
        return Look(from_boxes(given, source, self._size), given)

    def _choose(self, model: str | None) -> None:
        self._detector = BuiltIn() if not model else None if model == NO_MODEL else Yolo(expand_home(model))
        self._model = model
