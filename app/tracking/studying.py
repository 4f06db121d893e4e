"""A few times a second, look closely at each track, and learn from it."""

from roomtrack.kernels.histograms import blend
from roomtrack.segmentation.smoothing import share_of
from roomtrack.tracking.evidence import travel
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

STUDY_EVERY_S, STUDY_RIVALS_EVERY_S = 0.15, 0.07
SHAPE_S = 0.5
APPEARANCE_S = 2.0
CLEAR_COVER, NEWCOMER_COVER = 0.2, 0.5
GLIMPSE = 0.4
"""What a look at someone at the border, or touching another, counts for."""
DRIFT = 0.1
"""Looks this close are learnt even from someone still, to follow slow changes of light."""
VOTE_FIRM = 0.13
STILL_THEMSELVES = 0.19
"""Just after meeting someone, only looks this close to the known ones are learnt."""


def study(scene: Scene, track: Track, piece: Piece) -> float:
    """Gives the seconds that this look stands for, or 0 if none is due."""
    since_s = min(scene.now - track.sampled_at, 0.3)
    if since_s < (STUDY_RIVALS_EVERY_S if track.cover and track.rivals else STUDY_EVERY_S):
        return 0.0
    track.sampled_at, track.sample = scene.now, scene.sample(piece, track.edges)
    track.unlikeness = track.identity.appearance.distance(track.sample)
    most_cover = NEWCOMER_COVER if track.identity.studied_s < 1 and track.moving_apart_s < 0.5 else CLEAR_COVER
    if not track.touching or (track.cover < most_cover and track.visibility > 0.75):
        blend(scene.shapes[track.slot], track.sample.shape, share_of(since_s, SHAPE_S))
        _learn_appearance(scene, track, since_s)
    if track.walking and not track.touching and not scene.at_border(track.edges, 4):
        _learn_sizes(scene, track, piece, since_s)
    return since_s


def _learn_appearance(scene: Scene, track: Track, since_s: float) -> None:
    """Only from someone moving, so that it never becomes the chair that they leave behind."""
    identity = track.identity
    relit = scene.now - scene.relearnt_at < 0.5
    sure = not track.rivals and scene.now - max(track.mixed_at, track.at_side_at) > 1
    sure = sure or track.unlikeness < STILL_THEMSELVES or identity.studied_s < 1
    if (
        relit
        or (sure and scene.now - track.moved_at < 0.3 and not (track.shrunken and track.unlikeness > STILL_THEMSELVES))
        or track.unlikeness < DRIFT
    ):
        identity.studied_s += since_s * (GLIMPSE if track.touching or scene.at_border(track.edges) else 1)
        share = max(share_of(since_s, APPEARANCE_S), 2 * since_s / (identity.studied_s + since_s), 0.5 * relit)
        identity.appearance.learn(track.sample, min(share, 1.0))
        scene.assign(track, identity)


def _learn_sizes(scene: Scene, track: Track, piece: Piece, since_s: float) -> None:
    if track.firmness > VOTE_FIRM and track.hits > 5 and scene.now > 2 and travel(scene, track) > 0.3:
        scene.sizes.vote_on_posture(scene.slimness(track.width, track.height), since_s)
    if track.proven and track.alone_s > 0.2 and not track.double_s and track.visibility > 0.8:
        scene.sizes.learn(piece.bottom, piece.width, piece.height, piece.area, since_s)
