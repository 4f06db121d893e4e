"""Finding one person in two tracks."""

import math

from roomtrack.kernels.histograms import histogram_distance
from roomtrack.tracking.fragments import TALLEST, stacked
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.sizes import STANDING
from roomtrack.tracking.track import Track

MERGE_S, MERGE_ESTABLISHED_S = 0.36, 3.0
ISOLATED_S, ABREAST = 0.2, 0.56
CAME_ALONE = 0.2
PASSING_SIZES_PER_S = 0.4
OTHER_LOOKS, KNOWN_TORSO = 0.11, 0.5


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
        if track not in neighbours:
            track.isolated_s += scene.elapsed_s
        elif not host and _walks_abreast(scene, track):
            track.isolated_s += ABREAST * scene.elapsed_s
            track.alone_s += ABREAST * scene.elapsed_s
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


def _walks_abreast(scene: Scene, track: Track) -> bool:
    """Whole and in view beside someone, which is nearly as good as being seen alone."""
    clear = track.touching and track.cover < 0.3 and track.visibility > 0.7
    return track.confirmed and track.walking and clear and scene.slimness(track.width, track.height) < STANDING


def _patience_s(track: Track, host: Track) -> float:
    """Two who have been seen well apart are two people, even while one hides the other."""
    younger = max(track, host, key=lambda one: one.born_at)
    if track.established and younger.isolated_s > ISOLATED_S:
        return MERGE_ESTABLISHED_S if host.walking else math.inf
    return 3 * MERGE_S if track.established else MERGE_S if track.confirmed else 0.0


def _standing(track: Track) -> tuple[bool, bool, float]:
    return track.confirmed, track.established, track.visibility if track.established else track.area


def _known_unlike(first: Track, second: Track) -> bool:
    """Of about one size and level, and learnt to wear different tops."""
    shorter, taller = sorted((first.height, second.height))
    if abs(first.y - second.y) > 0.25 * taller or shorter < 0.6 * taller:
        return False
    torsos = (track.identity.appearance.table[1:2] for track in (first, second))
    return min(first.identity.studied_s, second.identity.studied_s) > 0.2 and histogram_distance(*torsos) > KNOWN_TORSO


def _unlike(first: Track, second: Track) -> bool:
    """The left and right of one person are dressed alike."""
    crossed = first.identity.appearance.distance(second.sample) + second.identity.appearance.distance(first.sample)
    return crossed - first.unlikeness - second.unlikeness > 2 * OTHER_LOOKS


def _is_part(scene: Scene, lesser: Track, part: Piece, greater: Track, body: Piece) -> bool:
    if part.blob != body.blob and not stacked(scene, part, body):
        return False
    if _is_passing(lesser, part, greater, body) or _is_someone_else(scene, lesser, part, greater, body):
        return False
    if scene.sizes.upright:
        return _fits_one_upright(scene, lesser, part, greater, body)
    scrap = part.area < 0.3 * body.area and not lesser.established and not _unlike(lesser, greater)
    return scrap or scene.slimness(*part.union_size(body)) < STANDING


def _is_passing(lesser: Track, part: Piece, greater: Track, body: Piece) -> bool:
    """A newcomer that is as large as the person it meets, or that goes its own way."""
    if lesser.established or not greater.established:
        return False
    completes = greater.shrunken and part.union_size(body)[1] < TALLEST * greater.standing_height
    slip = math.hypot(lesser.velocity_x - greater.velocity_x, lesser.velocity_y - greater.velocity_y)
    own_way = lesser.solid and lesser.entered and slip > PASSING_SIZES_PER_S * greater.size
    return own_way or (part.area > 0.9 * greater.area and not completes)


def _is_someone_else(scene: Scene, lesser: Track, part: Piece, greater: Track, body: Piece) -> bool:
    tallest, (width, height) = max(part.height, body.height), part.union_size(body)
    level = abs(part.top - body.top) < 0.3 * tallest and min(part.height, body.height) > 0.4 * tallest
    if level and lesser.solid and lesser.entered and scene.now - lesser.apart_at < 1.5:
        return True
    if lesser.confirmed and greater.confirmed and _known_unlike(lesser, greater):
        return True
    beside = level and lesser.confirmed and width > 1.15 * body.width
    follows_in = scene.at_border(lesser.origin) and part.area > 0.3 * body.area and scene.slimness(width, height) > 0.6
    return (beside or follows_in) and _unlike(lesser, greater)


def _fits_one_upright(scene: Scene, lesser: Track, part: Piece, greater: Track, body: Piece) -> bool:
    sizes, (width, height) = scene.sizes, part.union_size(body)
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
