"""Putting together someone who is seen in several blobs (thesis 8.2.3)."""

from roomtrack.tracking.pieces import Edges, Piece, share_inside
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

TALLEST = 1.25
WIDEST_GAP = 0.3
SCRAP = 0.021
"""Of their height squared. Anything smaller that keeps still is not what is left of a person."""


def stacked(scene: Scene, first: Piece, second: Piece, known_height: float = 0.0) -> bool:
    """Whether two pieces could be the top and bottom of one upright person."""
    shared_width = min(first.right, second.right) - max(first.left, second.left)
    if not scene.sizes.upright or shared_width < 0.4 * min(first.width, second.width):
        return False
    height = first.union_size(second)[1]
    if height - first.height - second.height > WIDEST_GAP * height:
        return False
    if expected := scene.expected_height(max(first.bottom, second.bottom)):
        return height < max(TALLEST * expected, 1.1 * first.height, 1.1 * second.height)
    return not known_height or height < TALLEST * known_height


def assemble(scene: Scene, track: Track, parts: list[Piece], free: list[Piece]) -> Piece | None:
    """Join those of `parts` that make one body, and add the rest to `free`. None if too little is left."""
    if len(parts) > 1:
        edges, tallest = track.edges, max(part.height for part in parts)
        parts.sort(key=lambda part: -_claim_to_be_body(part, edges, tallest))
    body = parts[0]
    for part in parts[1:]:
        if _belongs(scene, track, body, part):
            body.join(part)
        else:
            free.append(part)
    if not body.moving and body.area < SCRAP * track.standing_height**2:
        free.append(body)
        return None
    return body if body.area >= max(0.3 * scene.min_area, 0.06 * track.area) else None


def _claim_to_be_body(part: Piece, predicted: Edges, tallest: int) -> float:
    """Movement tells a person from the chair that they leave, but must not hand them to a passing cat."""
    moving = part.moving if part.height > 0.6 * tallest else 0
    return (0.3 * part.area + moving) * (0.2 + share_inside(part.edges, predicted)) * part.height


def _belongs(scene: Scene, track: Track, body: Piece, part: Piece) -> bool:
    inside = share_inside(part.edges, track.edges)
    corner_of_another = inside < 0.7 and part.area < 0.4 * scene.blob_areas[part.blob]
    speck = inside < 0.5 and part.area < 0.06 * body.area
    left_behind = inside < 0.9 and track.walking and part.moving < 0.1 * part.area
    passing_by = inside < 0.5 and body.moving < 0.1 * body.area and track.established
    if corner_of_another or speck or left_behind or passing_by:
        return False
    if stacked(scene, body, part, track.height):
        return True
    width, height = body.union_size(part)
    slim = scene.sizes.upright and width < 1.3 * scene.sizes.aspect * height
    at_rest = body.moving + part.moving < 0.3 * track.area
    missing = body.area + part.area < 0.8 * track.area
    return inside > 0.6 and (part.area < 0.25 * body.area or slim or at_rest or missing)


def gather(scene: Scene, free: list[Piece]) -> list[Piece]:
    """The free pieces, largest first, with those that could be one newcomer joined."""
    gathered: list[Piece] = []
    for piece in sorted(free, key=lambda piece: -piece.area):
        for larger in gathered:
            if larger.owner == piece.owner and stacked(scene, larger, piece):
                larger.join(piece)
                break
        else:
            if piece.area >= 0.4 * scene.min_area:
                gathered.append(piece)
    return gathered
