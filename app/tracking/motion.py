"""Correct each track's box and velocity by what shows of it."""

import math
from statistics import fmean

from roomtrack.segmentation.smoothing import share_of
from roomtrack.tracking.pieces import Piece, share_inside
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Course, Track

# Time constants of the filters.
SIZE_S, CROWDED_SIZE_S, CUT_OFF_SIZE_S, PERSPECTIVE_S = 0.07, 0.3, 0.5, 1.5
VELOCITY_S, CROWDED_VELOCITY_S = 0.25, 0.6
AREA_S = 0.22
VEILED_SIZE_S = 4.0
EDGE_PULL = 0.32
OVERLAPPING = 0.3
CUT_OFF = 0.65
LIVELY_SHARE, SETTING_OFF = 0.4, 0.78
WALKING_SIZES_PER_S = 0.4
ONE_PERSON_SLIMNESS = 0.65
TINY = 3.6
PATH_S = 1.0
EQUALISE_S = 1.5
COVERED_SHRINK = 0.37
INDEPENDENT_S, STIRRING = 0.6, 0.03
SLIMMEST = 0.27
STANDING_S = 6.9
GROWTH_PER_S, SUDDEN = 0.76, 1.08
LIKE_THEM = 0.3
COVERED_INERTIA = 0.5
GROUP_S = 0.3
FROM_ABOVE_S = 0.4
ENTERING = 1.9


def correct(scene: Scene, track: Track, sought: list[Track]) -> None:
    piece, elapsed_s = track.piece, scene.elapsed_s
    track.visibility = min(1.0, piece.area / track.area) if piece else 0.0
    track.cover = 0.0
    if track.crowded or (piece and piece.area < scene.blob_areas[piece.blob]):
        _meet(track, sought)
    track.most_cover = max(track.most_cover, track.cover) if track.rivals else 0.0
    if track.touching and not track.coming_in and (piece or track.cover > 0.5):
        if piece:
            _correct_in_crowd(scene, track, piece)
            _keep_within_group(scene, track, piece, sought)
        share = share_of(elapsed_s, CROWDED_VELOCITY_S) * (1 - COVERED_INERTIA * track.cover)
    elif piece:
        _correct_alone(scene, track, piece)
        share = max(share_of(elapsed_s, VELOCITY_S) * track.visibility, 1 / track.hits)
    else:
        return
    track.seen_at = scene.now
    track.velocity_x += share * ((track.x - track.last_x) / elapsed_s - track.velocity_x)
    track.velocity_y += share * ((track.y - track.last_y) / elapsed_s - track.velocity_y)
    if piece:
        _gather_evidence(scene, track, piece)


def travel(scene: Scene, track: Track) -> float:
    """How far it has gone from where it began, in its own sizes."""
    size = math.sqrt(max(track.area, TINY * scene.min_area))
    return math.hypot(track.travel_x / max(size, 0.6 * track.width), track.travel_y / size)


def _meet(track: Track, sought: list[Track]) -> None:
    edges, blob = track.edges, track.piece.blob if track.piece else -1
    for other in sought:
        if other is track or not other.piece:
            continue
        if (other.piece.blob != blob and 2 * abs(track.x - other.x) >= track.width + other.width) or not other.solid:
            continue
        cover = share_inside(edges, other.edges)
        track.cover = max(track.cover, cover)
        track.touching |= cover > OVERLAPPING or other.piece.blob == blob
        if cover > OVERLAPPING and track.confirmed and other.confirmed:
            for one, rival in (track, other), (other, track):
                if rival not in one.rivals:
                    one.rivals.append(rival)


def _correct_alone(scene: Scene, track: Track, piece: Piece) -> None:
    if track.established and piece.height > track.standing_height and not scene.at_border(piece.edges):
        _limit_growth(scene, track, piece)
    # Someone who suddenly shrinks has gone partly behind something, and keeps their size for a while.
    cut_off = (
        track.confirmed
        and min(track.visibility, piece.height / track.height) < CUT_OFF
        and not scene.at_border(piece.edges)
    )
    size_s, area_s = (CUT_OFF_SIZE_S, CUT_OFF_SIZE_S) if cut_off else (SIZE_S, AREA_S)
    if track.veiled and track.established and track.visibility < 1:
        cut_off, size_s, area_s = True, VEILED_SIZE_S, VEILED_SIZE_S
    share = share_of(scene.elapsed_s, size_s)
    track.width += share * (piece.width - track.width)
    track.height += share * (piece.height - track.height)
    track.area += share_of(scene.elapsed_s, area_s) * (piece.area - track.area)
    if cut_off:
        track.x = _enclose(track.x, track.width, piece.left, piece.right)
        track.y = _enclose(track.y, track.height, piece.top, piece.bottom)
    else:
        track.x, track.y = (piece.left + piece.right) / 2, (piece.top + piece.bottom) / 2


def _limit_growth(scene: Scene, track: Track, piece: Piece) -> None:
    """Nobody outgrows their full height at once. The excess is a pet, a reflection or someone else."""
    expected = scene.sizes.height(track.y + track.height / 2) or 0.0
    most = round(max(track.standing_height, expected))
    if piece.height > most * SUDDEN + 1:
        _, top, _, bottom = track.edges
        if top - piece.top < piece.bottom - bottom:
            piece.bottom = piece.top + most + 1
        else:
            piece.top = piece.bottom - most - 1


def _enclose(centre: float, length: float, start: float, stop: float) -> float:
    if length <= stop - start:
        return (start + stop) / 2
    return min(max(centre, stop - length / 2), start + length / 2)


def _correct_in_crowd(scene: Scene, track: Track, piece: Piece) -> None:
    """The body has been placed already. Its outline counts only as far as it is in view."""
    elapsed_s, sizes = scene.elapsed_s, scene.sizes
    in_view = (
        track.visibility * min(max(2 - track.unlikeness / LIKE_THEM, 0), 1) if track.established else track.visibility
    )
    pull = EDGE_PULL * in_view**3
    track.x += pull * ((piece.left + piece.right) / 2 - track.x)
    track.y += pull * ((piece.top + piece.bottom) / 2 - track.y)
    share = share_of(elapsed_s, CROWDED_SIZE_S * (0.3 if scene.at_border(piece.edges) else 1)) * in_view**2
    track.width += share * (piece.width - track.width) * (0.5 if track.cover > 0.2 else 1)
    hidden_below = track.cover > OVERLAPPING and piece.height < track.height
    track.height += share * (piece.height - track.height) * (COVERED_SHRINK if hidden_below else 1)
    expected = sizes.height(track.y + track.height / 2)
    if expected and not scene.at_border(track.edges):
        share = share_of(elapsed_s, PERSPECTIVE_S)
        if sizes.upright:
            track.height += share * (expected - track.height)
            track.width += share * (expected * sizes.aspect - track.width)
        else:
            _scale(track, expected / track.size, share_of(elapsed_s, FROM_ABOVE_S))
    if sizes.upright and track.cover:
        track.width = max(track.width, SLIMMEST * track.height / scene.stretch)
    whole = max(piece.area, 0.9 * sizes.fill * track.width * track.height)
    track.area += share_of(elapsed_s, CUT_OFF_SIZE_S) * (whole - track.area)


def _keep_within_group(scene: Scene, track: Track, piece: Piece, sought: list[Track]) -> None:
    """However little shows of someone, they are no taller than the blob that they are in."""
    if not scene.sizes.upright:
        # From overhead, neighbours are equally far away, and so about equally large.
        usual = fmean(other.size for other in sought if other.piece and other.piece.blob == piece.blob)
        _scale(track, usual / track.size, share_of(scene.elapsed_s, EQUALISE_S))
    elif track.visibility < CUT_OFF:
        group = [other.piece for other in sought if other.piece and other.piece.blob == piece.blob]
        height = max(part.bottom for part in group) - min(part.top for part in group)
        if height < track.height:
            _scale(track, height / track.height, share_of(scene.elapsed_s, GROUP_S))


def _scale(track: Track, factor: float, share: float) -> None:
    track.width *= 1 + share * (factor - 1)
    track.height *= 1 + share * (factor - 1)


def _gather_evidence(scene: Scene, track: Track, piece: Piece) -> None:
    now, elapsed_s = scene.now, scene.elapsed_s
    track.hits += 1
    track.firmness += 0.3 * (piece.firm / piece.area - track.firmness)
    _follow_standing_height(scene, track, piece)
    if track.touching or scene.blob_areas[piece.blob] > 1.3 * max(piece.area, track.area):
        track.mixed_at = now
    else:
        track.apart_s += elapsed_s
        track.apart_at = now
    if scene.at_side(piece.edges):
        track.at_side_at = now
    if track.moving_apart_s > 0.3 and not track.cover and not track.rivals:
        track.identity.course = Course(now, track.x, piece.top, piece.bottom, track.velocity_x)
    if track.touching or piece.moving > STIRRING * piece.area:
        track.stirred_at = now
    lively = piece.moving > LIVELY_SHARE * piece.area
    # At rest, it takes more than a cat brushing past to set someone walking.
    astir = lively and (now - track.walked_at < 0.5 or not track.proven or piece.moving > SETTING_OFF * piece.area)
    whole = not track.established or piece.height > 0.55 * track.standing_height
    track.walking = (
        astir and whole and math.hypot(track.velocity_x, track.velocity_y) > WALKING_SIZES_PER_S * track.area**0.5
    )
    before, track.centroid = track.centroid, (piece.sum_x / piece.area, piece.sum_y / piece.area, piece.area)
    if not lively:
        return
    track.moved_at = now
    if track.apart_at == now:
        track.moving_apart_s += elapsed_s
        if track.moving_apart_s > INDEPENDENT_S:
            track.partner = None
    if track.walking:
        if now - track.walked_at > 0.8:
            track.set_off_at = now
        track.walked_at = now
    shaped_like_one = not scene.sizes.upright or scene.slimness(piece.width, piece.height) < ONE_PERSON_SLIMNESS
    if track.confirmed and not track.touching and shaped_like_one:
        track.alone_s += elapsed_s
    if not track.proven:
        _add_travel(scene, track, piece, before)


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
        # The centre of what is in the picture moves half as far as the body that is coming into it.
        track.travel_x += (track.centroid[0] - before[0]) * (ENTERING if entering else 1)
        track.travel_y += (track.centroid[1] - before[1]) * (ENTERING if entering else 1)
    elif not track.confirmed:
        track.travel_x, track.travel_y = track.travel_x / 2, track.travel_y / 2
