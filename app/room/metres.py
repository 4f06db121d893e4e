"""Position and speed on a calibrated floor."""

from math import dist

from roomtrack.drivers.frame import Size
from roomtrack.geometry.floor import Floor
from roomtrack.model import Person

_GLANCE_S = 0.01


def measure(people: list[Person], floor: Floor, size: Size) -> None:
    width, height = size
    for person in people:
        x, y = person.feet
        velocity_x, velocity_y = person.velocity
        person.position_m = here = floor.to_floor(x / width, y / height)
        next_ = floor.to_floor((x + velocity_x * _GLANCE_S) / width, (y + velocity_y * _GLANCE_S) / height)
        if here and next_:
            person.speed_m_s = dist(here, next_) / _GLANCE_S
