"""Predict each track, and give it its part of the foreground."""

import math

import numpy as np

from roomtrack.kernels import bodies, outlines, sharing
from roomtrack.kernels.stillness import TICK_S
from roomtrack.tracking.fragments import assemble
from roomtrack.tracking.localisers import Localiser
from roomtrack.tracking.pieces import Piece
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

COAST_S, VEILED_COAST_S = 0.6, 3.0
# How far outside its box a body may take pixels, and how far off its prediction may be, in sizes and sizes a second.
REACH, REACH_PER_S, CROWDED_REACH = 0.2, 1.5, 0.6
SPREAD, SPREAD_PER_S = 0.1, 0.62
STALE, LEAST_STALE_S, MOST_STALE_S = 0.81, 0.4, 1.2
FAMILIAR = 0.0051
"""How likely a colour beside someone's box must be, for them to take it."""
CANDIDATE_WEIGHT = 0.23
COMING_IN_S = 2.0
# Rows and columns thinner than these shares of the thickest are left out of a box.
TRIM_X, TRIM_Y, CROWDED_TRIM_X, CROWDED_TRIM_Y = 0.06, 0.06, 0.2, 0.15
# A reflection is cut off below the soles of a body this firm, but never this share of their height.
FIRM_BODY, SOLES_DISTANCE, LEGS_KEPT = 0.26, 45, 0.9
MOST_PIECES = 1024


class Locator:
    def __init__(self, localiser: Localiser) -> None:
        self.localiser = localiser
        self._pieces = np.zeros((MOST_PIECES, sharing.PIECE_FIELDS), np.int32)

    def locate(self, scene: Scene) -> tuple[list[Track], list[Piece]]:
        """Set each track's `piece`. Gives the tracks that were looked for, and the pieces that none has."""
        sought = _predict(scene)
        if not scene.foreground.blobs:
            return sought, []
        front, levels = scene.foreground, scene.palette.levels
        table = np.array([_body(track, scene) for track in sought], np.float64).reshape(-1, bodies.FIELDS)
        self.localiser(scene, sought, table)
        owners, still, runs = scene.owners, front.stillness, front.runs
        sharing.share_pixels(table, scene.shapes, scene.tables, front.planes, levels, still, runs, owners)
        count = sharing.measure_pieces(owners, still, front.distance, runs, len(sought), front.blobs, self._pieces)
        return sought, _hand_out(scene, sought, [Piece(*row) for row in self._pieces[:count].tolist()])


def _predict(scene: Scene) -> list[Track]:
    """Those not lost for long, surest first, moved on by their velocity and marked if they come near each other."""
    elapsed_s = scene.elapsed_s
    sought: list[Track] = []
    for track in scene.tracks:
        track.piece, track.last_x, track.last_y = None, track.x, track.y
        track.crowded = track.touching = False
        track.coming_in = scene.now - track.born_at < COMING_IN_S and scene.at_side(track.edges)
        track.veiled = scene.exits.is_ignored(track)
        if scene.now - elapsed_s - track.seen_at <= (VEILED_COAST_S if track.veiled else COAST_S):
            if track.shrunken and track.visibility < 0.3 and not track.cover:
                # They have ducked, and how the last of them moved says nothing.
                track.velocity_x = track.velocity_y = 0.0
            track.x += track.velocity_x * elapsed_s
            track.y += track.velocity_y * elapsed_s
            for other in sought:
                near_x = abs(track.x - other.x) < 0.6 * (track.width + other.width) + 1
                if near_x and abs(track.y - other.y) < (track.height + other.height) / 2 + 1:
                    track.crowded |= other.solid
                    other.crowded |= track.solid
            sought.append(track)
    sought.sort(key=lambda track: (not track.confirmed, -track.visibility))
    return sought


def _body(track: Track, scene: Scene) -> tuple[float, ...]:
    size, unseen_s = track.size, min(scene.now - track.seen_at, 0.4)
    reach = size * (REACH + REACH_PER_S * unseen_s * (2 if track.hits < 3 else 1))
    return (
        track.x,
        track.y,
        track.width,
        track.height,
        1 + reach * (CROWDED_REACH if track.crowded else 1),
        size * (SPREAD + SPREAD_PER_S * scene.elapsed_s),
        track.slot,
        _stale_ticks(track) if track.walking else 255,
        track.crowded and not track.coming_in,
        1.0 if track.solid else CANDIDATE_WEIGHT,
        FAMILIAR if track.identity.studied_s > 1 and track.established else 0.0,
    )


def _stale_ticks(track: Track) -> float:
    """No part of a walker covers a pixel for longer than they take to pass it. That is a ghost, or a thing put down."""
    passing_s = STALE * math.sqrt(track.area) / (abs(track.velocity_x) + 0.3 * abs(track.velocity_y) + 1e-6)
    return min(max(passing_s, LEAST_STALE_S), MOST_STALE_S) / TICK_S


def _drop_reflection(scene: Scene, track: Track, body: Piece) -> None:
    """What is faint and hangs below someone who is otherwise clear is on the floor, not standing on it."""
    soles = outlines.find_soles(scene.owners, scene.foreground.distance, body.owner, *body.edges, SOLES_DISTANCE)
    if soles - body.top > 0.5 * body.height:
        body.bottom = min(body.bottom, max(soles + 1, body.top + round(LEGS_KEPT * track.standing_height)))


def _hand_out(scene: Scene, sought: list[Track], pieces: list[Piece]) -> list[Piece]:
    free: list[Piece] = []
    owned: list[list[Piece]] = [[] for _ in sought]
    scene.blob_areas = areas = [0] * scene.foreground.blobs
    for piece in pieces:
        areas[piece.blob] += piece.area
        (free if piece.owner == sharing.NOBODY else owned[piece.owner - 1]).append(piece)
    for track, parts in zip(sought, owned, strict=True):
        if parts and (body := assemble(scene, track, parts, free)):
            across, down = (CROWDED_TRIM_X, CROWDED_TRIM_Y) if track.crowded else (TRIM_X, TRIM_Y)
            trimmed = outlines.trim(scene.owners, body.owner, *body.edges, across, down)
            body.left, body.top, body.right, body.bottom = trimmed
            if scene.sizes.upright and body.firm > FIRM_BODY * body.area:
                _drop_reflection(scene, track, body)
            track.piece = body
    return free
