"""The plane in which zones and lines are judged."""

from roomtrack.drivers.frame import Size
from roomtrack.model import Person, Point

FORESHORTENING = 2.0
"""A step away from a typical room camera looks half as long as a step sideways."""
_BORDER_PX = 0.01


class Plan:
    """Source pixels, with rows stretched so that a step on the floor is about as long in any direction."""

    def __init__(self, size: Size) -> None:
        self._width, self._height = size

    def place(self, fraction: Point) -> Point:
        return fraction[0] * self._width, fraction[1] * self._height * FORESHORTENING

    def stand(self, person: Person) -> tuple[float, float, float]:
        """The feet, kept inside the picture so that places drawn up to its border hold them, and the body's size."""
        left, top, width, height = person.box
        x, y = left + width / 2, top + height
        if not (0 < x < self._width and 0 < y < self._height):
            x = min(max(x, _BORDER_PX), self._width - _BORDER_PX)
            y = min(max(y, _BORDER_PX), self._height - _BORDER_PX)
        return x, y * FORESHORTENING, height if height > width else width
