"""What each frame adds to the record of how a track has behaved."""

import math

from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Course, Track

STIRRING, LIVELY_SHARE, SETTING_OFF = 0.03, 0.4, 0.78
"""Shares of a body's pixels that are moving."""
WALKING_SIZES_PER_S = 0.4
ONE_PERSON_SLIMNESS = 0.65
INDEPENDENT_S = 0.6
STANDING_S, GROWTH_PER_S = 6.9, 0.76
TINY = 3.6
"""Travel is measured against at least this many times the smallest area, since a speck's centre jitters."""
PATH_S = 1.0
ENTERING = 1.9
"""The centre of what is in the picture moves about half as far as the body that is coming into it."""


def gather_evidence(scene: Scene, track: Track, piece: Piece) -> None:
    track.hits += 1
    track.firmness += 0.3 * (piece.firm / piece.area - track.firmness)
    _follow_standing_height(scene, track, piece)
    _note_company(scene, track, piece)
    before, track.centroid = track.centroid, (piece.sum_x / piece.area, piece.sum_y / piece.area, piece.area)
    if piece.moving <= LIVELY_SHARE * piece.area:
        track.walking = False
        return
    _note_movement(scene, track, piece)
    if not track.proven:
        _add_travel(scene, track, piece, before)


def travel(scene: Scene, track: Track) -> float:
    """How far it has gone from where it began, in its own sizes."""
    size = math.sqrt(max(track.area, TINY * scene.min_area))
    return math.hypot(track.travel_x / max(size, 0.6 * track.width), track.travel_y / size)


def _note_company(scene: Scene, track: Track, piece: Piece) -> None:
    now = scene.now
    if track.touching or scene.blob_areas[piece.blob] > 1.3 * max(piece.area, track.area):
        track.mixed_at = now
    else:
        track.apart_s += scene.elapsed_s
        track.apart_at = now
    if scene.at_side(piece.edges):
        track.at_side_at = now
    if track.moving_apart_s > 0.3 and not track.cover and not track.rivals:
        track.identity.course = Course(now, track.x, piece.top, piece.bottom, track.velocity_x)
    if track.touching or piece.moving > STIRRING * piece.area:
        track.stirred_at = now


def _note_movement(scene: Scene, track: Track, piece: Piece) -> None:
    now = track.moved_at = scene.now
    # At rest, it takes more than a cat brushing past to set someone walking.
    astir = now - track.walked_at < 0.5 or not track.proven or piece.moving > SETTING_OFF * piece.area
    whole = not track.established or piece.height > 0.55 * track.standing_height
    fast = math.hypot(track.velocity_x, track.velocity_y) > WALKING_SIZES_PER_S * track.area**0.5
    track.walking = astir and whole and fast
    if track.walking:
        if now - track.walked_at > 0.8:
            track.set_off_at = now
        track.walked_at = now
    if track.apart_at == now:
        track.moving_apart_s += scene.elapsed_s
        if track.moving_apart_s > INDEPENDENT_S:
            track.partner = None
    shaped_like_one = not scene.sizes.upright or scene.slimness(piece.width, piece.height) < ONE_PERSON_SLIMNESS
    if track.confirmed and not track.touching and shaped_like_one:
        track.alone_s += scene.elapsed_s


def _follow_standing_height(scene: Scene, track: Track, piece: Piece) -> None:
    """It is slow to fall, and rises only as fast as someone can stand up or come nearer."""
    height = track.height
    if track.established and not scene.at_border(piece.edges):
        growth = GROWTH_PER_S if piece.moving > SETTING_OFF * piece.area else 0.1 * GROWTH_PER_S
        height = min(height, track.standing_height * (1 + growth * scene.elapsed_s))
    track.standing_height = max(height, track.standing_height * (1 - scene.elapsed_s / STANDING_S))


def _add_travel(scene: Scene, track: Track, piece: Piece, before: tuple[float, float, int]) -> None:
    """A body keeps its area from frame to frame. Flicker does not, however much its centre jumps about."""
    track.path = track.path * max(1 - scene.elapsed_s / PATH_S, 0) + math.dist(track.centroid[:2], before[:2])
    growth = math.log(piece.area / before[2])
    entering = growth > 0 and scene.at_border(piece.edges)
    if entering or abs(growth) < 0.15 + 1.5 * scene.elapsed_s:
        track.travel_x += (track.centroid[0] - before[0]) * (ENTERING if entering else 1)
        track.travel_y += (track.centroid[1] - before[1]) * (ENTERING if entering else 1)
    elif not track.confirmed:
        track.travel_x, track.travel_y = track.travel_x / 2, track.travel_y / 2
