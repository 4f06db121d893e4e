"""Recognising, in a new track, someone who was lost nearby."""

import math

from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

REFIND_DISTANCE, REFIND_SIZES = 0.49, 1.0
"""How unlike them it may look, and how far off it may be, plus one size for each second unseen."""


def take_over(scene: Scene, track: Track, travelled: bool) -> bool:
    """Give `track` the identity of someone nearby who is out of sight, or mostly behind another, if it is them."""
    costs = {lost: _cost(scene, lost, track, travelled) for lost in scene.tracks if _is_missing(scene, lost, track)}
    best = min(costs, key=costs.__getitem__, default=None)
    if best is None or costs[best] == math.inf:
        return False
    scene.assign(track, best.identity)
    track.confirmed, track.entered = True, False
    track.proven, track.alone_s, track.standing_height = best.proven, best.alone_s, best.standing_height
    scene.remove(best)
    return True


def _is_missing(scene: Scene, lost: Track, track: Track) -> bool:
    if not lost.confirmed or track.area <= 0.2 * lost.area:
        return False
    if lost.seen_at < scene.now or lost.cover > 0.6:
        return True
    # Left on a scrap of someone who now shows whole.
    scrap = lost.shrunken and lost.visibility * lost.area < 0.4 * track.area
    return scrap and 0.6 < track.height / lost.standing_height < 1.3


def _cost(scene: Scene, lost: Track, track: Track, travelled: bool) -> float:
    """Infinite if `track` cannot be them."""
    unseen_s = scene.now - lost.seen_at
    reach = max(lost.size, track.size) * (REFIND_SIZES + min(unseen_s, 3))
    distance = math.hypot(track.x - lost.x, track.y - lost.y) / reach
    obvious = distance < 0.6 and unseen_s < 2 and track.area > 0.4 * lost.area
    if distance >= 1 or not (travelled or obvious):
        return math.inf
    rises = (unseen_s or not lost.cover) and lost.shrunken and distance < 0.8 and not scene.at_border(track.edges)
    if rises and scene.now - scene.relit_at > 1:
        bar = 1.0  # Whoever rises from where someone ducked is them, however little shows.
    elif unseen_s or lost.visibility < 0.3:
        bar = REFIND_DISTANCE
    else:
        bar = min(lost.unlikeness - 0.05, REFIND_DISTANCE)
    unlikeness = lost.identity.appearance.distance(track.sample)
    return unlikeness + 0.3 * distance if unlikeness < bar else math.inf
