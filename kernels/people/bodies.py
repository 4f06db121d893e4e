"""What is kept of each track from frame to frame, as the kernels see it."""

import math
from collections.abc import Sequence
from typing import Annotated

from roomtrack.kernels.people.pieces import Piece
from roomtrack.kernels.support.compiler import helper
from roomtrack.kernels.support.records import Record, derived, record
from roomtrack.kernels.support.rectangles import Edges

MOST_BODIES = 63
"""People and candidates that are followed at once. Each has one bit of `Body.met`."""


@record
class Axis(Record):
    """A Kalman filter on a box's two sides, left and right or top and bottom, and the velocity that they share."""

    low: float
    high: float
    velocity: float
    low_low: float
    low_high: float
    low_velocity: float
    high_high: float
    high_velocity: float
    velocity_velocity: float
    low_bias: float
    high_bias: float
    """How far the mask's outline has lately been from the detector's, as a shadow or a ghost puts it."""


@helper
def edges_of(body: "Body") -> Edges:
    return body.x - body.width / 2, body.y - body.height / 2, body.x + body.width / 2, body.y + body.height / 2


@helper
def size_of(body: "Body") -> float:
    return math.sqrt(body.width * body.height) + 2


@record
class Body(Record):
    slot: int

    # Written by the motion model alone.
    across: Axis
    down: Axis
    x: float
    y: float
    width: float
    height: float
    velocity_x: float
    velocity_y: float
    reach: float
    """How far outside its box it may take pixels that move."""
    misfit: float
    """From 0 if the mask's outline has lately been the detector's box, to 1."""
    stale_ticks: int
    """A pixel that has been still for longer is not this body's."""

    # Written by the life cycle alone.
    id: int
    weight: float
    """Of its claim on pixels. With 0, the mask is not searched for it."""
    hold: int
    """How the background is held under it: a level of `kernels.pixels.background`, or 0."""

    # Measurements of this frame.
    shown: Piece
    blob: Piece
    """What is `shown`, with the parts of its blob that nobody has."""
    stir: float
    """From 0 if nothing in its box has just moved, to 1."""
    cover: float
    """The share of its box that is within other people's."""
    met: int
    """A bit for the slot of each person whose box is well within this one, or around it."""
    crowded: bool
    placed: bool
    shift_x: float
    shift_y: float
    """If it has been `placed`, how far from its box it was found."""

    edges, size = derived(edges_of), derived(size_of)


Bodies = Annotated[Sequence[Body], Body.table_type()]
