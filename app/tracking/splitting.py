"""Finding two people in one track."""

from typing import NamedTuple

import numpy as np

from roomtrack.kernels.histograms import histogram_distance
from roomtrack.kernels.outlines import find_neck
from roomtrack.kernels.stillness import MOVING_TICKS
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.sizes import STANDING
from roomtrack.tracking.track import Track

SPLIT_S, SETTLING_S = 0.18, 0.96
SPLIT_FIRM, HOLLOW, HALF_MOVING = 0.16, 0.66, 0.26
NECK, NECK_FROM_ABOVE, NECK_UNSIZED = 0.46, 0.6, 0.66
"""How thin a silhouette must get between two people. It may be thicker, the more area or length there is for two."""
NECK_PER_AREA, NECK_PER_LENGTH = 0.2, 0.4
BROAD, CROWDED_AREA, THICKEST, OTHER_TORSO = 0.31, 0.97, 0.95, 0.55
ALL_MOVING, UNDER_WAY_S = 0.69, 1.2
HEAD_STEP = 0.22
"""A second part whose top is much lower is something carried."""


class Cut(NamedTuple):
    """The line `across` x + `down` y = `at`."""

    thickness: float
    at: int
    across: int
    down: int


def split_if_double(scene: Scene, track: Track, piece: Piece, since_s: float) -> Track | None:
    """The second person's track, once `track` has looked like two for long enough."""
    halves = None
    if scene.now - scene.relearnt_at < SETTLING_S:
        return None
    if piece.area > 3 * scene.min_area and track.walking and track.visibility > 0.7 and track.firmness > SPLIT_FIRM:
        halves = _halves(scene, track, piece)
    track.double_s = track.double_s + since_s if halves else 0.0
    if not halves or track.double_s <= SPLIT_S or not scene.has_room:
        return None
    looks = [(scene.sample(half, half.edges), half) for half in halves]
    (sample, kept), (_, other) = sorted(looks, key=lambda look: track.identity.appearance.distance(look[0]))
    track.fit(kept)
    track.sample, track.double_s = sample, 0.0
    scene.shapes[track.slot] = sample.shape
    if track.identity.studied_s < 2:  # Its looks were learnt from both.
        track.identity.appearance.learn(sample, 1.0)
        track.identity.studied_s = min(track.identity.studied_s, 0.5)
        scene.assign(track, track.identity)
    second = scene.start(other)
    second.velocity_x, second.velocity_y, second.hits = track.velocity_x, track.velocity_y, track.hits
    second.entered = False
    track.partner, second.partner = second, track
    track.moving_apart_s = 0.0
    return second


def _halves(scene: Scene, track: Track, piece: Piece) -> list[Piece] | None:
    """Both must be moving, or one is a ghost or a piece of furniture."""
    # On a new background, someone who was already there shows as a hollow outline.
    hollow = scene.now - scene.relearnt_at < 4 and piece.area < HOLLOW * piece.width * piece.height
    trailing = track.proven and scene.now - track.set_off_at < 0.5 * UNDER_WAY_S
    if hollow or trailing or min(piece.width, piece.height) < 3:
        return None
    expected = scene.expected_height(piece.bottom)
    people = piece.area / scene.sizes.area(expected) if expected else None
    cut = _cut_upright(scene, track, piece, people) if scene.sizes.upright else _cut_from_above(scene, piece, people)
    if cut is None:
        return None
    rows, columns = np.nonzero(scene.owners[piece.top : piece.bottom, piece.left : piece.right] == piece.owner)
    rows, columns = rows + piece.top, columns + piece.left
    before = cut.across * columns + cut.down * rows < cut.at
    halves = []
    for y, x in (rows[before], columns[before]), (rows[~before], columns[~before]):
        moving = int(np.count_nonzero(scene.foreground.stillness[y, x] < MOVING_TICKS))
        if moving <= HALF_MOVING * len(y):
            return None
        edges = int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1
        firm = piece.firm * len(y) // piece.area
        halves.append(Piece(piece.owner, piece.blob, len(y), moving, *edges, firm, int(x.sum()), int(y.sum())))
    return halves


def _cut_upright(scene: Scene, track: Track, piece: Piece, people: float | None) -> Cut | None:
    slimness = scene.slimness(piece.width, piece.height)
    if slimness <= BROAD or (people and people <= CROWDED_AREA):
        return None
    thickness, at, head_step = find_neck(scene.owners, piece.owner, *piece.edges, 1, 0)
    if head_step >= HEAD_STEP * piece.height or thickness > THICKEST:
        return None
    is_neck = slimness > 0.5 and thickness < NECK + _allowance(people)
    # Whoever has just set off may still trail a ghost, which has other colours too.
    under_way = scene.now - track.set_off_at > UNDER_WAY_S and piece.moving > ALL_MOVING * piece.area
    return Cut(thickness, at, 1, 0) if is_neck or (under_way and _two_outfits(scene, piece, at)) else None


def _two_outfits(scene: Scene, piece: Piece, at: int) -> bool:
    """The left and right of one person are dressed alike."""
    if not piece.left < at < piece.right - 1:
        return False
    left, right = (
        scene.sample(piece, (a, piece.top, b, piece.bottom)) for a, b in ((piece.left, at), (at, piece.right))
    )
    return histogram_distance(left.histogram[1:2], right.histogram[1:2]) > OTHER_TORSO


def _cut_from_above(scene: Scene, piece: Piece, people: float | None) -> Cut | None:
    slimness = scene.slimness(piece.width, piece.height)
    length = max(slimness, 1 / slimness)
    if slimness < STANDING:
        return None
    ways = (
        [(1, 0), (0, 1), (1, 1), (1, -1)]
        if length <= 1.5 and not (people and people > 1.3)
        else [(1, 0) if slimness > 1 else (0, 1)]
    )
    cut = min(Cut(*find_neck(scene.owners, piece.owner, *piece.edges, *way)[:2], *way) for way in ways)
    has_room = length > 2 or (people and people > 1.3)
    if not has_room and piece.area < 0.9 * scene.blob_areas[piece.blob]:
        return None  # The neck is only where someone else's pixels begin.
    thickest = NECK_UNSIZED if people is None else NECK_FROM_ABOVE if has_room else NECK
    return cut if cut.thickness < thickest + _allowance(people) + NECK_PER_LENGTH * max(length - 1.8, 0) else None


def _allowance(people: float | None) -> float:
    return NECK_PER_AREA * max((people or 1) - 1.5, 0)
