"""Correct each track's box and velocity by what shows of it."""

from statistics import fmean

from roomtrack.segmentation.smoothing import share_of
from roomtrack.tracking.evidence import gather_evidence
from roomtrack.tracking.pieces import Piece, share_inside
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

# Time constants of the filters.
VELOCITY_S, CROWDED_VELOCITY_S = 0.25, 0.6
SIZE_S, AREA_S = 0.07, 0.22
CROWDED_SIZE_S, CUT_OFF_SIZE_S, VEILED_SIZE_S = 0.3, 0.5, 4.0
PERSPECTIVE_S, FROM_ABOVE_S = 1.5, 0.71
GROUP_S, EQUALISE_S = 0.3, 1.5

OVERLAPPING, CUT_OFF = 0.3, 0.65
"""The share of a box that another must cover, and the share of a body under which the rest is out of sight."""
EDGE_PULL = 0.32
"""How far a placed body moves toward the middle of its own pixels."""
COVERED_SHRINK, COVERED_INERTIA = 0.37, 0.5
"""Behind someone, height shrinks at this share of the usual rate, and velocity changes this much less."""
LIKE_THEM = 0.3
"""Pixels whose looks are farther than this from the person's are trusted less."""
MOST_RIVALS = 3
"""The latest are kept, so that a crowd costs no more for each person than a handful does."""
SUDDEN, SLIMMEST = 1.08, 0.27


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
        gather_evidence(scene, track, piece)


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
                    one.rivals = [*one.rivals[1 - MOST_RIVALS :], rival]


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
