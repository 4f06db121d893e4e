"""From unexplained foreground to a candidate, and from a candidate to a person."""

import math

from roomtrack.kernels.sharing import NOBODY
from roomtrack.tracking.evidence import travel
from roomtrack.tracking.fragments import gather
from roomtrack.tracking.identities import Identities
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.plausibility import is_limb, is_stripe, too_short, travel_needed
from roomtrack.tracking.refinding import take_over
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

AT_THE_BORDER = 2.0
"""Times the smallest area. A burnt-in clock would otherwise pass for someone coming in."""
TALL_S = 0.6
"""How long something that was too short must stay tall enough."""
DIRECTNESS = 0.5
"""The share of its recent steps that must have gone one way."""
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
    if piece.area < smallest or scene.now - track.short_at < TALL_S or is_stripe(scene, piece):
        return
    direct = math.hypot(track.travel_x, track.travel_y) > DIRECTNESS * track.path
    travelled = direct and travel(scene, track) >= travel_needed(scene, track)
    if take_over(scene, track, travelled):
        return
    if travelled and track.hits >= 3 and scene.now - scene.relearnt_at > 0.2 and not is_limb(scene, track):
        half_in_s = scene.now - track.born_at if scene.at_side(piece.edges, 5) else math.inf
        if half_in_s > LIMB_S:
            identities.admit(scene, track, may_wait=half_in_s < RECOGNISE_S)


def admit_split(scene: Scene, track: Track, identities: Identities) -> None:
    """Confirm the second person found in a confirmed track."""
    if not too_short(scene, track) and not take_over(scene, track, True):
        identities.admit(scene, track)
