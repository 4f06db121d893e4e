"""One track for each person: split a track that holds two, and merge two that hold one."""

import math

import numpy as np

from roomtrack.kernels.outlines import find_neck, trim
from roomtrack.kernels.stillness import MOVING_TICKS
from roomtrack.tracking.fragments import TALLEST, stacked
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

Window = tuple[int, int, int, int]
HALF_MOVING, HEAD_STEP = 0.25, 0.22
SPLIT_S = 0.15
SPLIT_FIRM = 0.19
NECK, NECK_FROM_ABOVE = 0.46, 0.7
"""How thin a silhouette must get between two people. It may be thicker, the more area or length there is for two."""
NECK_PER_AREA, NECK_PER_LENGTH = 0.3, 0.25
NECK_UNSIZED = 0.6
CAME_ALONE = 0.2
HOLLOW = 0.45
ISOLATED_S = 0.2
PASSING_SIZES_PER_S = 0.4
SETTLING_S = 1.0
CARRIED_BELOW = 0.15
STANDING = 0.45
OTHER_LOOKS = 0.11
MERGE_S, MERGE_ESTABLISHED_S = 0.36, 3.0


def split_if_double(scene: Scene, track: Track, piece: Piece, since_s: float) -> Track | None:
    """The second person's track, once `track` has looked like two for long enough."""
    halves = None
    if scene.now - scene.relearnt_at < SETTLING_S:
        return None
    if (
        piece.area > 3 * scene.min_area
        and scene.now - track.moved_at < 0.5
        and track.visibility > 0.7
        and track.firmness > SPLIT_FIRM
    ):
        halves = _halves(scene, piece)
    track.double_s = track.double_s + since_s if halves else 0.0
    if not halves or track.double_s <= SPLIT_S or not scene.has_room:
        return None
    looks = [(scene.sample(half, half.edges), half) for half in halves]
    (sample, kept), (_, other) = sorted(looks, key=lambda look: track.identity.appearance.distance(look[0]))
    track.fit(kept)
    track.sample, track.double_s = sample, 0.0
    scene.shapes[track.slot] = sample.shape
    if track.identity.studied_s < 2:
        track.identity.appearance.learn(sample, 1.0)
        scene.assign(track, track.identity)
    second = scene.start(other)
    second.velocity_x, second.velocity_y, second.hits = track.velocity_x, track.velocity_y, track.hits
    second.entered = False
    second.carried = scene.sizes.upright and other.top > kept.top + CARRIED_BELOW * kept.height
    return second


def _halves(scene: Scene, piece: Piece) -> list[Piece] | None:
    """Both must be moving, or one is a ghost or a piece of furniture."""
    halves = []
    for left, top, right, bottom in _cut(scene, piece) or ():
        owned = scene.owners[top:bottom, left:right] == piece.owner
        area = np.count_nonzero(owned)
        moving = np.count_nonzero(owned & (scene.foreground.stillness[top:bottom, left:right] < MOVING_TICKS))
        if moving <= HALF_MOVING * area:
            return None
        left, top, right, bottom = trim(scene.owners, piece.owner, left, top, right, bottom, 0.0, 0.1)
        firm, sums = piece.firm * area // piece.area, (area * (left + right) / 2, area * (top + bottom) / 2)
        halves.append(
            Piece(piece.owner, piece.blob, int(area), int(moving), left, top, right, bottom, int(firm), *sums)
        )
    return halves


def _cut(scene: Scene, piece: Piece) -> tuple[Window, Window] | None:
    expected = scene.expected_height(piece.bottom)
    people = piece.area / scene.sizes.area(expected) if expected else None
    neck = NECK_PER_AREA * max((people or 1) - 1.5, 0)
    slimness = scene.slimness(piece.width, piece.height)
    if min(piece.width, piece.height) < 3 or piece.area < HOLLOW * piece.width * piece.height:
        return None
    left, top, right, bottom = piece.edges
    if scene.sizes.upright:
        if slimness <= 0.5 or (people and people <= 1.3):
            return None
        at, thickness, head_step = find_neck(scene.owners, piece.owner, *piece.edges, False)
        # A much lower second part is something carried.
        if thickness >= NECK + neck or head_step >= HEAD_STEP * piece.height:
            return None
    else:
        length = max(slimness, 1 / slimness)
        if (people and people <= 1.3 and length <= 2) or slimness < STANDING:
            return None
        ways = [slimness < 1] if length > 1.5 else [False, True]
        thickness, at, sideways = min(
            (*find_neck(scene.owners, piece.owner, *piece.edges, way)[1::-1], way) for way in ways
        )
        if thickness >= (NECK_FROM_ABOVE if people else NECK_UNSIZED) + neck + NECK_PER_LENGTH * max(length - 1.8, 0):
            return None
        if sideways:
            return (left, top, right, at), (left, at, right, bottom)
    return (left, top, at, bottom), (at, top, right, bottom)


def find_twins(scene: Scene) -> list[tuple[Track, Track]]:
    """Each track that has been only a part of another for long enough, with that other."""
    seen = [(track, track.piece) for track in scene.tracks if track.piece]
    hosts: dict[Track, Track] = {}
    neighbours: set[Track] = set()
    for index, (first, first_piece) in enumerate(seen):
        for second, second_piece in seen[:index]:
            gap = abs(first.x - second.x) - (first.width + second.width) / 2
            if gap > 0.1 * (first.standing_height + second.standing_height):
                continue
            neighbours |= {first, second}
            if gap <= 1 and abs(first.y - second.y) <= 0.7 * (first.height + second.height):
                if _standing(first) < _standing(second):
                    if _is_part(scene, first, first_piece, second, second_piece):
                        hosts[first] = second
                elif _is_part(scene, second, second_piece, first, first_piece):
                    hosts[second] = first
    twins = []
    for track, _ in seen:
        host = hosts.get(track)
        track.isolated_s += scene.elapsed_s * (track not in neighbours)
        track.twin_s = track.twin_s + scene.elapsed_s if host else max(track.twin_s - scene.elapsed_s, 0.0)
        if host and track.twin_s > _patience_s(track, host):
            twins.append((track, host))
    return twins


def absorb(scene: Scene, host: Track, twin: Track) -> None:
    if not host.piece or not twin.piece or twin.established:
        return
    if twin.confirmed or not host.established or stacked(scene, host.piece, twin.piece):
        host.piece.join(twin.piece)
        host.fit(host.piece)


def _patience_s(track: Track, host: Track) -> float:
    """Two who have been seen well apart are two people, even while one hides the other."""
    younger = max(track, host, key=lambda one: one.born_at)
    if track.established and younger.isolated_s > ISOLATED_S:
        return MERGE_ESTABLISHED_S if host.walking else math.inf
    return 3 * MERGE_S if track.established else MERGE_S if track.confirmed else 0.0


def _standing(track: Track) -> tuple[bool, bool, float]:
    return track.confirmed, track.established, track.visibility if track.established else track.area


def _unlike(first: Track, second: Track) -> bool:
    """The left and right of one person are dressed alike."""
    crossed = first.identity.appearance.distance(second.sample) + second.identity.appearance.distance(first.sample)
    return crossed - first.unlikeness - second.unlikeness > 2 * OTHER_LOOKS


def _is_part(scene: Scene, lesser: Track, part: Piece, greater: Track, body: Piece) -> bool:
    if part.blob != body.blob and not stacked(scene, part, body):
        return False
    if greater.established and not lesser.established:
        fits = greater.shrunken and part.union_size(body)[1] < TALLEST * greater.standing_height
        if part.area > 0.9 * greater.area and not fits:
            return False
        slip = math.hypot(lesser.velocity_x - greater.velocity_x, lesser.velocity_y - greater.velocity_y)
        if lesser.solid and lesser.entered and slip > PASSING_SIZES_PER_S * greater.size:
            return False
    tallest = max(part.height, body.height)
    level = abs(part.top - body.top) < 0.3 * tallest and min(part.height, body.height) > 0.4 * tallest
    if level and lesser.solid and lesser.entered and scene.now - lesser.apart_at < 1.5:
        return False
    if level and lesser.confirmed and part.union_size(body)[0] > 1.15 * body.width and _unlike(lesser, greater):
        return False
    width, height = part.union_size(body)
    follows_in = scene.at_border(lesser.origin) and part.area > 0.3 * body.area
    if follows_in and scene.slimness(width, height) > 0.6 and _unlike(lesser, greater):
        return False
    sizes = scene.sizes
    if not sizes.upright:
        return (part.area < 0.3 * body.area and not lesser.established) or scene.slimness(width, height) < STANDING
    if expected := scene.expected_height(max(part.bottom, body.bottom)):
        small = part.area + body.area < 1.25 * sizes.area(expected)
        like_one = small and height < TALLEST * expected and width < 1.5 * sizes.aspect * expected
    else:
        like_one = scene.slimness(width, height) < 0.5
    came_alone = lesser.solid and lesser.entered and part.area > CAME_ALONE * body.area
    whole = greater.established and sizes.height(greater.y + greater.height / 2)
    if whole and came_alone and height > 1.2 * max(whole, greater.height):
        return False
    if lesser.established or came_alone or part.blob != body.blob:
        return like_one
    offset = scene.slimness(abs(part.sum_x / part.area - body.sum_x / body.area), height)
    beside = part.height > 0.45 * body.height and part.top < body.top + 0.35 * body.height and offset > 0.15
    return not beside or (like_one and not scene.at_side(part.edges))
