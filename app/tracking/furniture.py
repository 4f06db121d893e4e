"""What the detector keeps finding in the background itself: a cushion, a plant or a coat on its hook."""

from dataclasses import dataclass

from roomtrack.detection.schedule import IDLE_S, Look
from roomtrack.kernels.support.rectangles import Edges, intersection_over_union

MOST_PIECES = 24
MOST_TRUST = 2.0
"""More than full, so that a piece outlasts someone who stands in front of it."""
SAME = 0.45
"""The overlap from which two boxes are of the same thing."""


@dataclass(slots=True, eq=False)
class _Piece:
    edges: Edges
    looked_at: float
    trust: float = 0.0


class Furniture:
    def __init__(self) -> None:
        self._pieces: list[_Piece] = []

    def note(self, boxes: list[Edges], look: Look, last_look_at: float, now: float, learn_s: float) -> None:
        """Take a look's detections that are nobody's, and show no life. Trust in them becomes full in `learn_s`, and
        it falls in the other pieces that the look took in."""
        found = [self._find(edges) or _Piece(edges, last_look_at) for edges in boxes]
        pieces = dict.fromkeys(found + self._pieces)
        for piece in pieces:
            if piece in found or look.took_in(piece.edges):
                step, piece.looked_at = min(now - piece.looked_at, IDLE_S) / learn_s, now
                piece.trust = min(piece.trust + (step if piece in found else -step / 2), MOST_TRUST)
        self._pieces = [piece for piece in pieces if piece.trust > 0][:MOST_PIECES]

    def add(self, edges: Edges, now: float) -> None:
        self._pieces.insert(0, _Piece(edges, now, MOST_TRUST))

    def trust(self, edges: Edges) -> float:
        """From 0 to 1: how surely what is in this box is furniture."""
        piece = self._find(edges)
        return min(piece.trust, 1.0) if piece else 0.0

    def _find(self, edges: Edges) -> _Piece | None:
        x, y = (edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2
        for piece in self._pieces:
            left, top, right, bottom = piece.edges
            if left < x < right and top < y < bottom and intersection_over_union(edges, piece.edges) > SAME:
                return piece
        return None
