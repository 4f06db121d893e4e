"""From unexplained foreground to a candidate, and from a candidate to a person."""

import math

from roomtrack.kernels.sharing import NOBODY
from roomtrack.tracking.fragments import gather
from roomtrack.tracking.identities import Identities
from roomtrack.tracking.motion import travel
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

# The travel needed is multiplied by these when a candidate is more, or less, like a person.
FITTING, FROM_THE_BORDER, TOUCHING, FLAT, WRONG_SIZE = 0.5, 0.7, 1.5, 2.0, 4.0
STEEPEST = 0.7
"""Nearer than this many camera heights, the view is too steep to measure anyone's height."""
DIRECTNESS = 0.5
FIRM_SHARE = 0.3
REFIND_DISTANCE = 0.55
LIMB_S = 0.4
"""At the side of the picture, a foot and a hand show before the body that joins them."""
RECOGNISE_S = 0.8
"""How long someone half in at the side may take to be recognised, before they get a new id."""


def start_candidates(scene: Scene, free: list[Piece]) -> None:
    for piece in gather(scene, free):
        if piece.area < scene.min_area or piece.moving < 0.3 * piece.area or not scene.has_room:
            continue
        hosts = [track.area for track in scene.tracks if track.piece and track.piece.blob == piece.blob]
        if piece.area >= 0.4 * max(hosts, default=0):
            scene.start(piece).entered = not hosts and piece.owner == NOBODY


def consider(scene: Scene, track: Track, piece: Piece, identities: Identities) -> None:
    """Confirm a candidate if it is someone who was lost near here, or has travelled far enough."""
    if piece.area < scene.min_area or too_short(scene, track):
        return
    direct = math.hypot(track.travel_x, track.travel_y) > DIRECTNESS * track.path
    travelled = direct and travel(scene, track) >= _travel_needed(scene, track)
    if lost := _lost_nearby(scene, track, travelled):
        scene.assign(track, lost.identity)
        track.confirmed, track.entered = True, False
        track.proven, track.alone_s, track.standing_height = lost.proven, lost.alone_s, lost.standing_height
        scene.remove(lost)
    elif travelled and track.hits >= 3 and scene.now - scene.relearnt_at > 0.2:
        half_in_s = scene.now - track.born_at if scene.at_side(piece.edges) else math.inf
        if half_in_s > LIMB_S:
            identities.admit(scene, track, may_wait=half_in_s < RECOGNISE_S)


def too_short(scene: Scene, track: Track) -> bool:
    """Whether the calibrated floor shows that this is an animal or a toy."""
    if scene.floor is None:
        return False
    _, top, _, bottom = track.edges
    feet = track.x / scene.width, bottom / scene.height
    place, camera_m = scene.floor.to_floor(*feet), scene.floor.camera_m
    if place is None or top < 1 or math.dist(place, camera_m[:2]) < STEEPEST * camera_m[2]:
        return False
    height_m = scene.floor.height_m(*feet, top / scene.height)
    return height_m is not None and height_m < scene.config.people.min_height_m


def _travel_needed(scene: Scene, track: Track) -> float:
    sizes, slimness = scene.sizes, scene.slimness(track.width, track.height)
    needed = scene.config.people.confirm_travel * max(1.0, FIRM_SHARE / max(track.firmness, 0.02))
    expected = sizes.height(track.y + track.height / 2)
    if expected:
        ratio = sizes.stature(track.width, track.height) / expected
        if not 0.55 < ratio < 1.7 and not scene.at_border(track.edges):
            needed *= WRONG_SIZE
        elif sizes.upright and 0.8 < ratio < 1.25 and 0.25 < slimness < 0.7:
            needed *= FITTING
    if sizes.upright and slimness > (1.5 if expected else 3):
        needed *= FLAT
    if track.touching:
        needed *= TOUCHING
    if scene.at_border(track.origin) and track.born_at > 1:
        needed *= FROM_THE_BORDER
    return needed


def _lost_nearby(scene: Scene, track: Track, travelled: bool) -> Track | None:
    best, least = None, math.inf
    for lost in scene.tracks:
        if not lost.confirmed or lost.seen_at == scene.now or track.area <= 0.2 * lost.area:
            continue
        unseen_s = scene.now - lost.seen_at
        distance = math.hypot(track.x - lost.x, track.y - lost.y) / (lost.size * (0.8 + min(unseen_s, 3)))
        obvious = distance < 0.6 and unseen_s < 2 and track.area > 0.4 * lost.area
        if distance < 1 and (travelled or obvious):
            unlikeness = lost.identity.appearance.distance(track.sample)
            if unlikeness < REFIND_DISTANCE and unlikeness + 0.3 * distance < least:
                best, least = lost, unlikeness + 0.3 * distance
    return best
