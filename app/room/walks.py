"""The unbroken walk of each body, whatever id it carries. Lines count walks, so a corrected id crosses nothing."""

from dataclasses import dataclass, field
from math import hypot

Stand = tuple[float, float, float]
"""The feet on the plan, and the body's size."""

# Distances are in body heights.
SURPRISE = 0.12
"""A step that ends this far from where it was heading may be someone else's."""
LONGEST_STEP = 0.6
FASTEST_PER_S = 3.0
LONGEST_PREDICTION_S = 0.5
STEADYING_S = 0.15


@dataclass(slots=True)
class Walk:
    x: float
    y: float
    body: float
    seen_s: float
    velocity_x: float = 0.0
    velocity_y: float = 0.0
    pending: dict[str, tuple[int, float]] = field(default_factory=dict)
    """By line, a crossing that does not count yet: the side that it went to, and when."""

    def miss(self, stand: Stand, now_s: float) -> float:
        """How far `stand` is from where this walk was heading."""
        ahead_s = now_s - self.seen_s
        if ahead_s > LONGEST_PREDICTION_S:
            ahead_s = 0.0
        return hypot(self.x + self.velocity_x * ahead_s - stand[0], self.y + self.velocity_y * ahead_s - stand[1])

    def can_reach(self, stand: Stand, now_s: float) -> bool:
        reach = (LONGEST_STEP + FASTEST_PER_S * (now_s - self.seen_s)) * max(self.body, stand[2])
        return hypot(stand[0] - self.x, stand[1] - self.y) <= reach

    def step(self, stand: Stand, now_s: float) -> None:
        x, y, self.body = stand
        span_s = now_s - self.seen_s + STEADYING_S
        self.velocity_x = (self.velocity_x * STEADYING_S + x - self.x) / span_s
        self.velocity_y = (self.velocity_y * STEADYING_S + y - self.y) / span_s
        self.x, self.y, self.seen_s = x, y, now_s


def follow_bodies(walks: dict[int, Walk], stands: dict[int, Stand], now_s: float) -> None:
    """Give everyone in `stands` a walk that leads to them: their own, one that had another id, or a new one."""
    surprising = [
        person
        for person, stand in stands.items()
        if person not in walks or walks[person].miss(stand, now_s) > SURPRISE * stand[2]
    ]
    for person in surprising:
        if person not in walks:
            _take_over(person, walks, stands, now_s)
        elif len(surprising) > 1:
            _exchange(person, [other for other in surprising if other in walks], walks, stands, now_s)
    for person in surprising:
        if person not in walks or not walks[person].can_reach(stands[person], now_s):
            walks[person] = Walk(*stands[person], now_s)


def _take_over(person: int, walks: dict[int, Walk], stands: dict[int, Stand], now_s: float) -> None:
    """A new id where another has just vanished is the same body."""
    stand = stands[person]
    for other, walk in walks.items():
        recent = now_s - walk.seen_s <= LONGEST_PREDICTION_S
        if other not in stands and recent and walk.miss(stand, now_s) <= SURPRISE * stand[2]:
            walks[person] = walks.pop(other)
            return


def _exchange(person: int, others: list[int], walks: dict[int, Walk], stands: dict[int, Stand], now_s: float) -> None:
    other = min(others, key=lambda other: walks[other].miss(stands[person], now_s))
    kept = walks[person].miss(stands[person], now_s) + walks[other].miss(stands[other], now_s)
    exchanged = walks[person].miss(stands[other], now_s) + walks[other].miss(stands[person], now_s)
    if exchanged < kept / 2:
        walks[person], walks[other] = walks[other], walks[person]
