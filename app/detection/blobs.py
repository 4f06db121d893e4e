"""Blobs as detections, for tracking with no model, as both papers do."""

from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from roomtrack.detection.detections import MOST_DETECTIONS, NO_DETECTIONS, Detections, from_corners
from roomtrack.kernels.people.fragments import stacked
from roomtrack.kernels.people.pieces import Piece
from roomtrack.kernels.support.rectangles import Edges

STILL_SCORE, TRAVELLED_SCORE = 0.52, 0.9
"""All that speaks for a blob being a person is that it travels, and that it is more than light or shade."""
FIRM_SHARE = 0.3
BLOB_ERROR = 0.03
BESIDE, LESSER = 0.4, 0.25
"""A second person in a blob widens it by this share of their own width, and has this share of the first one's area."""
_AREA = attrgetter("area")


class TrackedPiece(NamedTuple):
    """What shows of a track."""

    piece: Piece
    edges: Edges
    """Its estimated box, which takes in what others hide."""
    travelled: float
    """From 0 to 1."""
    is_person: bool


def detect_blobs(claims: list[TrackedPiece], unclaimed: list[Piece], least_area: float) -> Detections:
    """One detection for each blob, or for each of the people who are known to share it."""
    rows = []
    for whole, inside in _gather(claims, unclaimed):
        people = sorted((claim for claim in inside if claim.is_person), key=lambda claim: -claim.piece.area)
        if len(people) > 1:
            first = people[0].piece
            rows += [(*one.edges, _score(one.piece, one.travelled) * _distinctness(one.piece, first)) for one in people]
        elif whole.area >= least_area and (inside or whole.moving):
            rows.append((*whole.edges, _score(whole, max((claim.travelled for claim in inside), default=0.0))))
    return from_corners(np.array(rows[:MOST_DETECTIONS], float), BLOB_ERROR) if rows else NO_DETECTIONS


def _gather(claims: list[TrackedPiece], unclaimed: list[Piece]) -> list[tuple[Piece, list[TrackedPiece]]]:
    """Each blob with the claims on it. Blobs that could be the top and bottom of one person are joined (8.2.3)."""
    blobs: dict[int, Piece] = {}
    claims_on = defaultdict(list)
    for claim in claims:
        claims_on[claim.piece.blob].append(claim)
    for piece in [claim.piece for claim in claims] + unclaimed:
        if piece.blob not in blobs:
            blobs[piece.blob] = piece.copy()
        elif 4 * piece.moving > piece.area:
            blobs[piece.blob].join(piece)
    gathered: list[tuple[Piece, list[TrackedPiece]]] = []
    for blob in sorted(blobs.values(), key=_AREA, reverse=True)[:MOST_DETECTIONS]:
        known = any(claim.is_person for claim in claims_on[blob.blob])
        for larger, inside in gathered:
            if stacked(larger, blob) and (blob.moving or known) and not (known and 2 * blob.height > larger.height):
                larger.join(blob)
                inside += claims_on[blob.blob]
                break
        else:
            gathered.append((blob, claims_on[blob.blob]))
    return gathered


def _score(piece: Piece, travelled: float) -> float:
    firmness = min(piece.firm / (FIRM_SHARE * piece.area), 1)
    return STILL_SCORE + (TRAVELLED_SCORE - STILL_SCORE) * travelled * firmness


def _distinctness(piece: Piece, first: Piece) -> float:
    """From 0 for what may be only a part of the `first` person in its blob, to 1."""
    if piece is first:
        return 1.0
    widening = first.union_size(piece)[0] - max(first.width, piece.width)
    return min(widening / (BESIDE * min(first.width, piece.width)), piece.area / (LESSER * first.area), 1.0)
