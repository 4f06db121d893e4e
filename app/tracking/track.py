"""A body being followed, and the identity that it carries."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from roomtrack.kernels.people.bodies import Body
from roomtrack.kernels.people.pieces import Piece
from roomtrack.model import Match, Point
from roomtrack.tracking.appearance import Appearance, Sample

FULL = 0.3
"""A silhouette fills at least this share of its box."""


class State(Enum):
    CANDIDATE = auto()
    """Followed, but not reported. It has no id."""
    VISIBLE = auto()
    OCCLUDED = auto()
    HIDDEN = auto()
    GONE = auto()


class Course(NamedTuple):
    time: float
    x: float
    top: float
    bottom: float
    velocity_x: float


@dataclass(slots=True, eq=False)
class Identity:
    """Who someone is. It outlives their track, and passes to another if the tracker finds that it mixed them up."""

    appearance: Appearance
    id: int = 0
    studied_s: float = 0.0
    """How much footage the appearance was learnt from."""
    course: Course | None = None
    """From when they last walked clear of everyone."""

    @property
    def is_known(self) -> bool:
        """Their looks have been studied for long enough to tell someone else from them."""
        return self.studied_s > 1


class Track(Body):
    """A row of the scene's table of bodies, with what only Python needs."""

    state = State.CANDIDATE
    belief = 0.0
    """The logarithm of the odds that it is a person."""
    identity: Identity
    match: Match | None = None

    # What the last look found.
    score: float | None = None
    """Of its detection, if it had one."""
    sample: Sample | None = None
    unlikeness = 0.0
    """The sample's distance from the identity's looks."""

    # Its history.
    origin: Point
    came_by_exit = False
    born_at = looked_at = detected_at = seen_at = 0.0
    """It is seen if it is detected, or shows in the mask."""
    stands_out = False
    """It came here, and was foreground when it was last detected. So it is not part of the background."""
    travel = 0.0
    """The farthest that it has been from its origin while it stirred, in body sizes."""
    stirring = 0.0
    """Its `stir`, fading slowly."""
    best_score = 0.0
    greatest_size = 0.0
    greatest_stir = 0.0
    walked_at = -math.inf
    walking_height = 0.0
    head_y = 0.0
    """Where its top has lately been. It rises at once, and sinks slowly."""

    # Whom it may have been mixed up with.
    rivals: list["Track"]
    mixed_at = -math.inf
    doubts = 0

    @property
    def piece(self) -> Piece | None:
        """What the mask shows of it in this frame."""
        shown = self.shown
        return shown if shown.area else None

    @property
    def fill(self) -> float:
        """From 0 if the mask shows none of it, to 1."""
        return min(self.shown.area / (FULL * self.width * self.height), 1.0)

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-self.belief))
