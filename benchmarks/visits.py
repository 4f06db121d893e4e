"""A random visit to the furnished demo room."""

import numpy as np

from roomtrack.drivers.demo.actor import Actor
from roomtrack.drivers.demo.layout import DOOR, LEFT, RIGHT

# The way from the door passes between the sofa and the table.
WAYS = (LEFT, RIGHT, (*DOOR, (0.3, 4.4)))


def visit(actor: Actor, at_s: float, random: np.random.Generator) -> None:
    """Come in by any way, stop at two places, and leave by any way."""
    way_in, way_out = (WAYS[index] for index in random.integers(len(WAYS), size=2))
    first, second = ((random.uniform(-1.3, 1.3), random.uniform(3.2, 4.3)) for _ in range(2))
    actor.enter(way_in, first, at_s=at_s).wait(random.uniform(0, 2)).walk(second).leave(way_out)
