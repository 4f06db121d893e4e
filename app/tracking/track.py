"""A body being followed, and the identity that it carries."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from roomtrack.model import Match
from roomtrack.tracking.appearance import Appearance, Sample
from roomtrack.tracking.pieces import Edges, Piece

ESTABLISHED_S = 0.5
DISTINCT_S = 0.21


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
    """0 until the track is confirmed."""
    studied_s: float = 0.0
    """How much footage the appearance was learnt from."""
    course: Course | None = None
    """From when they were last clear of everyone."""


@dataclass(slots=True, eq=False)
class Track:
    """Lengths are in working pixels. Fields ending in `_at` are times on the scene's clock."""

    identity: Identity
    slot: int
    x: float
    y: float
    width: float
    height: float
    area: float
    """Pixels that the whole body usually covers."""
    origin: Edges
    born_at: float
    seen_at: float
    moved_at: float
    sample: Sample
    centroid: tuple[float, float, int]
    """The last piece's x, y and area."""
    firmness: float
    """The share of its pixels that are far from the background."""
    piece: Piece | None
    """What shows of it in this frame."""

    velocity_x: float = 0.0
    velocity_y: float = 0.0
    last_x: float = 0.0
    last_y: float = 0.0
    hits: int = 1
    visibility: float = 1.0
    cover: float = 0.0
    """The most of its box that another's overlaps."""
    most_cover: float = 0.0
    """In this occlusion so far."""
    crowded: bool = False
    """Near enough to someone to need placing."""
    coming_in: bool = False
    """Only partly in the picture so far, so its silhouette says nothing about where the rest is."""
    veiled: bool = False
    """Partly in an ignored area, where nothing of it can show."""
    touching: bool = False
    walking: bool = False

    # Evidence that this is a person.
    confirmed: bool = False
    proven: bool = False
    """It went far enough to be held however long it then keeps still."""
    entered: bool = True
    """It began as a blob of its own, and not as part of another."""
    partner: "Track | None" = None
    """What it was split from. Until it moves by itself, it may only be something that they carried."""
    stirred_at: float = 0.0
    door_checked: bool = False
    travel_x: float = 0.0
    travel_y: float = 0.0
    path: float = 0.0
    """The length of its recent steps, whatever their direction."""
    alone_s: float = 0.0
    """Time seen confirmed, moving, clear of others and shaped like one person."""
    isolated_s: float = 0.0
    """Time with nobody else anywhere near."""
    moving_apart_s: float = 0.0
    apart_s: float = 0.0
    apart_at: float = -math.inf
    mixed_at: float = -math.inf
    at_side_at: float = -math.inf
    short_at: float = -math.inf
    at_door: bool = False
    walked_at: float = -math.inf
    set_off_at: float = 0.0
    standing_height: float = 0.0

    # Evidence that it is not one person, or not the one it is taken for.
    double_s: float = 0.0
    twin_s: float = 0.0
    covered_s: float = 0.0
    lifeless_s: float = 0.0
    sampled_at: float = -math.inf
    unlikeness: float = 0.0
    """The last sample's distance from its identity's appearance."""
    doubts: int = 0
    rivals: list["Track"] = field(default_factory=list)
    """Those it has overlapped, and may have been mixed up with."""
    provisional_until: float = 0.0
    match: Match | None = None

    @property
    def edges(self) -> Edges:
        half_width, half_height = self.width / 2, self.height / 2
        return self.x - half_width, self.y - half_height, self.x + half_width, self.y + half_height

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    @property
    def established(self) -> bool:
        return self.alone_s >= ESTABLISHED_S

    @property
    def shrunken(self) -> bool:
        return self.height < 0.7 * self.standing_height

    @property
    def solid(self) -> bool:
        """Worth making way for: a person, or a candidate that has been clearly seen apart from everyone."""
        return self.confirmed or (
            self.entered and self.apart_s > DISTINCT_S and self.firmness > 0.3 - 0.2 * self.apart_s
        )

    def fit(self, piece: Piece) -> None:
        self.piece, self.area = piece, piece.area
        self.x, self.y = (piece.left + piece.right) / 2, (piece.top + piece.bottom) / 2
        self.width, self.height = piece.width, piece.height
        self.centroid = piece.sum_x / piece.area, piece.sum_y / piece.area, piece.area
