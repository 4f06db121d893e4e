"""From unexplained foreground to a candidate, and from a candidate to a person."""

import math

from roomtrack.kernels.sharing import NOBODY
from roomtrack.tracking.fragments import TALLEST, gather
from roomtrack.tracking.identities import Identities
from roomtrack.tracking.motion import travel
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

# The travel needed is multiplied by these when a candidate is more, or less, like a person.
FITTING, FROM_THE_BORDER, TOUCHING, FLAT, WRONG_SIZE = 0.5, 0.7, 1.5, 2.0, 4.0
STEEPEST = 0.7
"""Nearer than this many camera heights, the view is too steep to measure anyone's height."""
IN_CHANGING_LIGHT = 3.0
AT_THE_BORDER = 2.0
"""Times the smallest area. A burnt-in clock would otherwise pass for someone coming in."""
THINNEST_CUT_OFF = 0.35
HEIGHT_PER_SIDE = 2.2
TALL_S = 0.6
SLIVER = 2.0
DIRECTNESS = 0.5
FIRM_SHARE = 0.34
REFIND_DISTANCE, REFIND_SIZES = 0.39, 1.0
LIMB_S = 0.43
"""At the side of the picture, a foot and a hand show before the body that joins them."""
RECOGNISE_S = 1.0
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
    if too_short(scene, track):
        track.short_at = scene.now
    smallest = scene.min_area * (AT_THE_BORDER if scene.at_border(piece.edges) else 1)
    if piece.area < smallest or scene.now - track.short_at < TALL_S or _is_stripe(scene, piece):
        return
    direct = math.hypot(track.travel_x, track.travel_y) > DIRECTNESS * track.path
    travelled = direct and travel(scene, track) >= _travel_needed(scene, track)
    if _take_over(scene, track, travelled):
        return
    if travelled and track.hits >= 3 and scene.now - scene.relearnt_at > 0.2 and not _is_limb(scene, track):
        half_in_s = scene.now - track.born_at if scene.at_side(piece.edges, 5) else math.inf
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
    if height_m is None:
        return False
    # A cat that walks away from the camera looks tall, but stays small.
    side_m = height_m / track.height * math.sqrt(track.area * scene.stretch)
    return min(height_m, HEIGHT_PER_SIDE * side_m) < scene.config.people.min_height_m


def _is_stripe(scene: Scene, piece: Piece) -> bool:
    """Someone cut off by the bottom of the picture looks broader than a whole person, never thinner."""
    cut_off = piece.bottom > scene.height - 3 and not scene.at_side(piece.edges)
    return cut_off and piece.height < scene.height / 2 and scene.slimness(piece.width, piece.height) < THINNEST_CUT_OFF


def _is_limb(scene: Scene, track: Track) -> bool:
    if track.twin_s or not scene.sizes.upright:
        return bool(track.twin_s)
    return any(other.piece and other is not track and _is_limb_of(scene, track, other) for other in scene.tracks)


def _is_limb_of(scene: Scene, track: Track, other: Track) -> bool:
    apart = abs(track.x - other.x) - (track.width + other.width) / 2
    span = abs(track.y - other.y) + (track.height + other.height) / 2
    # The hand and the foot of someone coming in.
    if (
        apart < 0
        and scene.at_side(track.edges)
        and not other.established
        and span > 0.9 * (track.height + other.height)
    ):
        return other.confirmed or other.area > track.area
    # What is missing from someone whose clothes match the room.
    whole = other.standing_height
    partial = other.shrunken or (other.visibility < 0.6 and not other.touching)
    if other.confirmed and partial and apart < 0.25 * whole and span < TALLEST * whole and track.height < 0.6 * whole:
        return True
    # A head or a hand, over a body that shows only in part.
    if other.confirmed and track.area < 0.25 * other.area and apart < 0 and span < 2 * other.height:
        return True
    # A sliver of someone who is only starting to show.
    if (
        not other.established
        and other.area > SLIVER * track.area
        and apart < 0.15 * other.height
        and span < 1.2 * other.height
    ):
        return True
    # Something much smaller than the person beside it, yet no farther away, is their foot, hand or shadow.
    top = track.y - track.height / 2
    low = other.y - 0.2 * other.height < top < other.y + 0.7 * other.height
    return low and track.height < 0.5 * other.height and apart < 0.25 * other.height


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
    if scene.now - scene.relit_at < 1:
        needed *= IN_CHANGING_LIGHT
    if track.touching:
        needed *= TOUCHING
    if scene.at_border(track.origin) and track.born_at > 1:
        needed *= FROM_THE_BORDER
    return needed


def admit_split(scene: Scene, track: Track, identities: Identities) -> None:
    """Confirm the second person found in a confirmed track."""
    if not too_short(scene, track) and not _take_over(scene, track, True):
        identities.admit(scene, track)


def _is_remnant(lost: Track, track: Track) -> bool:
    """Whether `lost` is left on a scrap of someone who now shows whole as `track`."""
    return (
        lost.shrunken
        and lost.visibility * lost.area < 0.4 * track.area
        and 0.6 < track.height / lost.standing_height < 1.3
    )


def _take_over(scene: Scene, track: Track, travelled: bool) -> bool:
    """Give `track` the identity of someone nearby who is out of sight, or mostly behind another, if it is them."""
    best, least = None, math.inf
    for lost in scene.tracks:
        unseen_s = scene.now - lost.seen_at
        if (
            not lost.confirmed
            or track.area <= 0.2 * lost.area
            or not (unseen_s or lost.cover > 0.6 or _is_remnant(lost, track))
        ):
            continue
        distance = math.hypot(track.x - lost.x, track.y - lost.y) / (
            max(lost.size, track.size) * (REFIND_SIZES + min(unseen_s, 3))
        )
        obvious = distance < 0.6 and unseen_s < 2 and track.area > 0.4 * lost.area
        if distance < 1 and (travelled or obvious):
            unlikeness = lost.identity.appearance.distance(track.sample)
            bar = REFIND_DISTANCE if unseen_s or lost.visibility < 0.3 else min(lost.unlikeness - 0.05, REFIND_DISTANCE)
            if (unseen_s or not lost.cover) and lost.shrunken and distance < 0.8 and not scene.at_border(track.edges):
                bar = 1.0  # Whoever rises from where someone ducked is them, however little shows.
            if unlikeness < bar and unlikeness + 0.3 * distance < least:
                best, least = lost, unlikeness + 0.3 * distance
    if best:
        scene.assign(track, best.identity)
        track.confirmed, track.entered = True, False
        track.proven, track.alone_s, track.standing_height = best.proven, best.alone_s, best.standing_height
        scene.remove(best)
    return best is not None
