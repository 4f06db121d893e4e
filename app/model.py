"""What the tracker reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roomtrack.drivers.frame import Detection, Image, Signal, Size

Point = tuple[float, float]


class Box(NamedTuple):
    """Pixels, counted from 0."""

    left: float
    top: float
    width: float
    height: float


class PersonState(StrEnum):
    VISIBLE = "visible"
    OCCLUDED = "occluded"
    """Partly or wholly behind, or touching, someone else."""
    HIDDEN = "hidden"
    """Out of sight, but not through an exit."""


class Match(NamedTuple):
    """How clearly a person's last match beat the alternatives (thesis 7.2.3)."""

    share: float
    """1 minus the match's share of all the distances in its row and column. Higher is surer."""
    margin: float
    """The match's distance minus the next best. More negative is surer."""


@dataclass(slots=True)
class Person:
    id: int
    """From 1, in order of arrival. Someone who returns has their old id."""
    box: Box
    """In the source's pixels, and estimated while something hides them."""
    state: PersonState = PersonState.VISIBLE
    confidence: float = 1.0
    """The tracker's belief that this is a person, from 0 to 1."""
    velocity: Point = (0.0, 0.0)
    """Source pixels a second."""
    match: Match | None = None
    dwell_s: float = 0.0
    """Seconds since they came into the room."""
    zones: Mapping[str, float] = field(default_factory=dict)
    """The zones that they are in, and the seconds since they entered each."""
    position_m: Point | None = None
    """Of the feet, once the floor is calibrated."""
    speed_m_s: float | None = None
    score: float | None = None
    """The detector's at its last look, from 0 to 1. None if it did not find them then."""

    @property
    def feet(self) -> Point:
        left, top, width, height = self.box
        return left + width / 2, top + height


class EventType(StrEnum):
    ENTERED = "entered"
    LEFT = "left"
    RETURNED = "returned"
    ZONE_ENTERED = "zone_entered"
    ZONE_LEFT = "zone_left"
    LINE_CROSSED = "line_crossed"
    OCCLUSION_BEGAN = "occlusion_began"
    OCCLUSION_ENDED = "occlusion_ended"
    SIGNAL_LOST = "signal_lost"
    SIGNAL_RESTORED = "signal_restored"
    STARTED = "started"
    """This and STOPPED appear only in a live camera's event log."""
    STOPPED = "stopped"


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened. Fields that do not apply to its type are None; docs/outputs.md has the table."""

    type: EventType
    camera: str
    time: float
    person: int | None = None
    zone: str | None = None
    line: str | None = None
    direction: Literal["in", "out"] | None = None
    dwell_s: float | None = None
    reason: str | None = None


class Crossings(NamedTuple):
    inward: int
    outward: int


@dataclass(frozen=True, slots=True)
class RoomState:
    """Counts are None while the camera is blind, or an earlier run's people are looked for.

    Frames share one object until something happens.
    """

    count: int | None = None
    zones: Mapping[str, int | None] = field(default_factory=dict)
    """How many people are in each."""
    lines: Mapping[str, Crossings] = field(default_factory=dict)
    """Totals, which a live camera carries from run to run."""
    just_left: frozenset[str | None] = frozenset()
    """The zones that became empty less than `room.vacant_after_s` ago. None stands for the whole room."""
    in_use: frozenset[str | None] = frozenset()
    """The places that are known to be occupied, although their count is not known yet."""

    @property
    def occupied(self) -> bool | None:
        return self._is_occupied(None, self.count)

    @property
    def zones_occupied(self) -> dict[str, bool | None]:
        return {zone: self._is_occupied(zone, count) for zone, count in self.zones.items()}

    def unknown(self) -> "RoomState":
        """The same places and totals, when nobody is watching them."""
        return RoomState(None, dict.fromkeys(self.zones), self.lines)

    def _is_occupied(self, place: str | None, count: int | None) -> bool | None:
        return (place in self.in_use or None) if count is None else count > 0 or place in self.just_left


_UNKNOWN_ROOM = RoomState()


class Rejection(NamedTuple):
    """Foreground that is not reported as a person."""

    box: Box
    """In the source's pixels."""
    reason: str
    """The dotted key of the setting that rejected it."""


class Belief(NamedTuple):
    """How sure the tracker is of one track, whether or not that is enough to report it."""

    box: Box
    """In the source's pixels."""
    id: int
    """0 while it is only a candidate."""
    chance: float
    """That it is a person, from 0 to 1."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why the mask is what it is. All pictures are at the working size."""

    background: Image
    """BGR."""
    cues: Mapping[str, NDArray[np.float32]]
    """Each cue in use, 0 to 1."""
    score: NDArray[np.float32]
    """The fused cues, 0 to 1."""
    rejections: tuple[Rejection, ...]
    detections: Sequence[Detection] = ()
    """From the last frame that the detector looked at."""
    beliefs: tuple[Belief, ...] = ()


@dataclass(slots=True)
class Result:
    camera: str
    index: int
    """The frame's number, from 0."""
    time: float
    size: Size
    """The source's width and height."""
    signal: Signal
    people: list[Person]
    """While the signal is lost, those last seen, as hidden."""
    mask: Image
    """At the working size: 255 is foreground."""
    events: list[Event] = field(default_factory=list)
    explanation: Explanation | None = None
    """Only while `Tracker.explain` is set."""
    room: RoomState = _UNKNOWN_ROOM
    detections: Sequence[Detection] | None = None
    """What the user's own detector or model found in this frame, if it looked. A recording keeps them."""
    expected: tuple[int, ...] = ()
    """The ids of an earlier run's people who have been neither seen again nor given up."""
    utc: float | None = None
    """Seconds since 1970, in the results that a live camera's outputs get."""
