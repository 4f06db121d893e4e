"""What the tracks mean to the user, and to segmentation."""

from operator import attrgetter

import numpy as np

from roomtrack.drivers.frame import Size
from roomtrack.kernels.background import CANDIDATE, PERSON, RESTING
from roomtrack.model import Box, Person, PersonState, Rejection
from roomtrack.segmentation.foreground import NO_HOLDS, Holds
from roomtrack.tracking.evidence import travel
from roomtrack.tracking.pieces import Edges, Piece
from roomtrack.tracking.plausibility import too_short
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

PAD_PX = 0.35
"""A silhouette loses its thinnest parts to the threshold."""
HOLD_MARGIN = 0.08
HOLD_UNSEEN_S, HOLD_CANDIDATE_S = 0.3, 3.0


def list_people(scene: Scene, size: Size, *, blind: bool = False) -> list[Person]:
    people = []
    for track in scene.tracks:
        if not track.confirmed:
            continue
        edges, unseen_s = track.edges, scene.now - track.seen_at
        if (unseen_s and scene.at_border(edges, 2)) or (box := _box(scene, edges, size)) is None:
            continue
        if unseen_s or blind:
            state, confidence, velocity = PersonState.HIDDEN, 0.5 / (1 + unseen_s), (0.0, 0.0)
        else:
            state = PersonState.OCCLUDED if track.touching else PersonState.VISIBLE
            confidence = (0.5 + 0.5 * track.visibility * max(1 - track.unlikeness, 0)) * (1 if track.proven else 0.8)
            velocity = track.velocity_x * size[0] / scene.width, track.velocity_y * size[1] / scene.height
        people.append(Person(track.identity.id, box, state, confidence, velocity, track.match))
    people.sort(key=attrgetter("id"))
    return people


def list_holds(scene: Scene) -> Holds:
    rows = []
    for track in scene.tracks:
        if scene.now - track.seen_at < HOLD_UNSEEN_S and (track.confirmed or _is_promising(scene, track)):
            left, top, right, bottom = track.edges
            margin, ahead = 1 + HOLD_MARGIN * track.size, 2 * track.velocity_x * scene.elapsed_s
            grown = left - margin + min(ahead, 0), top - margin, right + margin + max(ahead, 0), bottom + margin
            level = (
                RESTING
                if track.established and track.proven and scene.now - track.moved_at > 0.2
                else PERSON
                if track.confirmed
                else CANDIDATE
            )
            rows.append((*grown, level, track.identity.id, track.velocity_x, track.velocity_y))
    return np.array(rows, np.float64) if rows else NO_HOLDS


def list_rejections(
    scene: Scene, unsegmented: tuple[Rejection, ...], unclaimed: list[Piece], size: Size
) -> tuple[Rejection, ...]:
    reasons: list[tuple[Edges, str]] = [
        (track.edges, "people.min_height_m" if too_short(scene, track) else "people.confirm_travel")
        for track in scene.tracks
        if not track.confirmed
    ]
    reasons += [((left, top, left + width, top + height), why) for (left, top, width, height), why in unsegmented]
    used = {track.piece.blob for track in scene.tracks if track.piece}
    reasons += [
        (piece.edges, "detection.min_area" if piece.area < scene.min_area else "background.settle_s")
        for piece in unclaimed
        if piece.blob not in used
    ]
    return tuple(Rejection(box, reason) for edges, reason in reasons if (box := _box(scene, edges, size)))


def _is_promising(scene: Scene, track: Track) -> bool:
    young = scene.now - track.born_at < HOLD_CANDIDATE_S
    return track.hits > 2 and track.firmness > 0.2 and (young or travel(scene, track) > 0.15)


def _box(scene: Scene, edges: Edges, size: Size) -> Box | None:
    left, top = max(edges[0] - PAD_PX, 0.0), max(edges[1] - PAD_PX, 0.0)
    width, height = min(edges[2] + PAD_PX, scene.width) - left, min(edges[3] + PAD_PX, scene.height) - top
    if width < 1 or height < 1:
        return None
    across, down = size[0] / scene.width, size[1] / scene.height
    return Box(left * across, top * down, width * across, height * down)
