"""What is known of each person from before an occlusion, and how far a body is from it (thesis 7.2.2 and 7.2)."""

import math
from dataclasses import dataclass
from typing import Self

from roomtrack.config.sections.tracking import Weights
from roomtrack.tracking.appearance import Sample
from roomtrack.tracking.track import Track

# The differences that count as 1, like looks with nothing in common: in body sizes, as a log ratio, and in heights.
POSITION_SCALE, SIZE_SCALE, FOOT_SCALE = 2.0, 1.0, 0.5
FARTHEST = 0.3
"""Position counts for no more than this: it is where an identity was carried, which may be the very mistake."""
STALE_S = 0.6
"""Size and feet say half as much after this long in a group, because people walk on meanwhile."""


@dataclass(slots=True)
class Record:
    """With their track's position and their appearance's colour, these are the seven features and the foot position."""

    width: float
    height: float
    foot: float
    taken_at: float

    @classmethod
    def of(cls, track: Track, now: float) -> Self:
        return cls(track.width, track.height, track.y + track.height / 2, now)

    def smooth(self, track: Track, share: float, now: float) -> None:
        """Equation 7.1."""
        self.width += share * (track.width - self.width)
        self.height += share * (track.height - self.height)
        self.foot += share * (track.y + track.height / 2 - self.foot)
        self.taken_at = now


def feature_distance(sample: Sample, person: Track, record: Record, weights: Weights, now: float) -> float:
    """Equation 7.2, from the body in `sample` to the identity that `person` carries."""
    left, top, right, bottom = sample.edges
    trust = 1 / (1 + (now - record.taken_at) / STALE_S)
    colour = person.identity.appearance.distance(sample)
    position = math.hypot((left + right) / 2 - person.x, (top + bottom) / 2 - person.y) / person.size / POSITION_SCALE
    # Width swings with every stride, so it counts for less than height.
    size = math.hypot(math.log((right - left) / record.width) / 3, math.log((bottom - top) / record.height))
    foot = abs(bottom - record.foot) / record.height
    parts = colour, min(position, FARTHEST), trust * min(size / SIZE_SCALE, 1), trust * min(foot / FOOT_SCALE, 1)
    return math.sqrt(sum(weight * part * part for weight, part in zip(weights, parts, strict=True)) / sum(weights))
