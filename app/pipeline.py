"""The synchronous core."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roomtrack.config import Config
from roomtrack.detection.detections import as_boxes, read_detections, stretch_of
from roomtrack.detection.schedule import FEEDBACK_LAG, NO_LOOK, Look, Request, Schedule
from roomtrack.drivers.frame import Detection, Frame, Image, Signal, Size
from roomtrack.drivers.memory import Memory
from roomtrack.drivers.pictures import reduce_frame
from roomtrack.errors import RoomtrackError
from roomtrack.model import Explanation, Result
from roomtrack.room import Room
from roomtrack.segmentation.darkness import is_too_dark
from roomtrack.segmentation.foreground import NO_HOLDS, Foreground
from roomtrack.segmentation.segmenter import Segmenter
from roomtrack.tracking.reporting import explain_tracks, list_holds, list_people
from roomtrack.tracking.tracker import PeopleTracker

USUAL_STEP_S, SHORTEST_STEP_S, LONGEST_STEP_S = 0.04, 1e-3, 1.0


@dataclass(slots=True)
class Segmented:
    index: int
    time: float
    elapsed_s: float
    size: Size
    signal: Signal
    config: Config
    foreground: Foreground | None = None
    """None while the camera is blind."""
    look: Look = NO_LOOK
    explanation: Explanation | None = None
    memory: Memory | None = None


class Tracker:
    """Frames in, people out. It has no threads or clock, and reads no file but the detector's."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config or Config()
        self.explain = False
        """Set it to get `Result.explanation`."""
        self._room = Room(self.config)
        self._size = self.config.picture.width, self.config.picture.height
        self._feedback = [(NO_HOLDS, Request())] * FEEDBACK_LAG
        self._count = 0
        self._time, self._step_s = math.nan, USUAL_STEP_S

    def prepare(self) -> None:
        """Load the detector, and compile or load every kernel that these settings need, before the first frame."""
        _ = self._segmenter, self._schedule, self._people

    def reconfigure(self, config: Config) -> None:
        """Use `config` from the next frame segmented, keeping the people and the background. Any thread may call."""
        new, old = ((each.picture, each.colour.planes, each.colour.white) for each in (config, self.config))
        if new != old:
            raise RoomtrackError("The working size and colour planes cannot change in mid-run; make a new Tracker.")
        self.config = config

    def update(self, image: Image, time: float, detections: Iterable[Detection] | None = None) -> Result:
        """`image` is uint8 of any size, in BGR, BGRA or grey, and `time` is in seconds.

        `detections` are from your own detector: left, top, width and height in the image's pixels, and a score from 0
        to 1. Give an empty list if it found nobody, and None for a frame that it did not look at.
        """
        return self.process(Frame(image, time, detections=None if detections is None else list(detections)))

    def process(self, frame: Frame) -> Result:
        """As `update`, but also heeds the frame's signal, source size and memory."""
        return self.track(self.segment(frame))

    def segment(self, frame: Frame) -> Segmented:
        """The first half of `process`. Call it for frame n only once `track` has returned for n - FEEDBACK_LAG."""
        image, segmenter, config = _as_bgr(frame.image), self._segmenter, self.config
        size = frame.source_size or (image.shape[1], image.shape[0])
        given = None if frame.detections is None else read_detections(frame.detections)
        segmented = Segmented(self._count, frame.time, self._step(frame.time), size, frame.signal, config)
        if not self._count:
            segmented.memory = frame.memory
        self._count += 1
        if config is not segmenter.config:
            segmenter.reconfigure(config)
            self._schedule.reconfigure(config)
        if frame.signal is not Signal.OK:
            return segmented
        # A copy, because the caller may reuse its buffer while the tracker still reads this one.
        small = np.array(
            reduce_frame(frame if image is frame.image else replace(frame, image=image), self._size), order="C"
        )
        if is_too_dark(small):
            segmented.signal = Signal.TOO_DARK
            return segmented
        holds, request = self._feedback[segmented.index % FEEDBACK_LAG]
        segmented.foreground = foreground = segmenter.segment(small, segmented.elapsed_s, holds)
        segmented.look = self._schedule.look(image, size, given, segmenter, foreground, segmented.elapsed_s, request)
        segmented.explanation = segmenter.explain(foreground) if self.explain else None
        return segmented

    def track(self, segmented: Segmented) -> Result:
        """The second half of `process`, which may run on another thread."""
        tracker, foreground, size = self._people, segmented.foreground, segmented.size
        scene = tracker.scene
        if segmented.config is not scene.config:
            tracker.reconfigure(segmented.config)
        # Always, since the people's tracker is made late and may have begun with a newer config than the room.
        self._room.reconfigure(segmented.config)
        if segmented.memory:
            self._resume(segmented.memory)
        if foreground:
            scene.stretch = stretch_of(size, self._size)
            tracker.follow(foreground, segmented.elapsed_s, segmented.look)
        self._feedback[segmented.index % FEEDBACK_LAG] = list_holds(scene), tracker.request()
        people = list_people(scene, size, blind=foreground is None)
        mask = foreground.mask_with_objects if foreground else np.zeros_like(scene.owners)
        result = Result(scene.config.name, segmented.index, segmented.time, size, segmented.signal, people, mask)
        result.detections = segmented.look.given
        if tracker.expected:
            result.expected = tuple(tracker.expected)
        if segmented.explanation:
            explanation = replace(segmented.explanation, detections=as_boxes(tracker.detections, self._size, size))
            result.explanation = explain_tracks(scene, tracker.life_cycle, explanation, size)
        self._room.update(result)
        return result

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Segmenter(self.config)

    @cached_property
    def _schedule(self) -> Schedule:
        return Schedule(self.config)

    @cached_property
    def _people(self) -> PeopleTracker:
        return PeopleTracker(self.config)

    def _resume(self, memory: Memory) -> None:
        width, height = self._size
        places = {
            person: (left * width, top * height, right * width, bottom * height)
            for person, (left, top, right, bottom) in memory.people.items()
        }
        self._people.resume(max([memory.last_id, *places]), places)
        self._room.resume(memory)

    def _step(self, time: float) -> float:
        """Seconds since the last frame. A clock that sticks, goes back or leaps is taken to have ticked as before."""
        step_s, self._time = time - self._time, time
        if 0 < step_s <= LONGEST_STEP_S + 1e-6:
            self._step_s = max(step_s, SHORTEST_STEP_S)
        elif step_s > LONGEST_STEP_S:
            return LONGEST_STEP_S
        return self._step_s


def _as_bgr(image: Image) -> Image:
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8:
        kind = image.dtype if isinstance(image, np.ndarray) else type(image).__name__
        raise RoomtrackError(f"A picture must be a uint8 array, from 0 to 255, not {kind}. Scale and convert it first.")
    channels = 1 if image.ndim == 2 else image.shape[2] if image.ndim == 3 else 0
    if channels not in (1, 3, 4) or not image.size:
        raise RoomtrackError(f"A picture must be rows by columns, with 1, 3 or 4 channels, not {image.shape}.")
    if channels == 3:
        return image
    return image[..., :3] if channels == 4 else np.dstack([image] * 3)
