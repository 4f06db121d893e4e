"""A colour for each person."""

from collections import Counter
from collections.abc import Sequence

from roomtrack.drawing.style import Colour, rgb

COLOURS = tuple(
    map(
        rgb,
        (
            0x2EE66B,
            0xFF4FA3,
            0x33B5FF,
            0xFFD426,
            0xFF7A1A,
            0xA578FF,
            0x1FF0E0,
            0xFF3B3B,
            0xFFFFFF,
            0xD4FF94,
            0xFFB8C8,
            0xC9955C,
        ),
    )
)
"""Bright enough for dark text, and ordered so that the first few are the furthest apart."""
REMEMBERED = 1000


class Palette:
    """A person keeps their colour, even on returning, unless someone present has it by then."""

    def __init__(self) -> None:
        self._given: dict[int, int] = {}
        self._present: dict[int, int] = {}

    def colours(self, ids: Sequence[int]) -> dict[int, Colour]:
        present = {person: self._present[person] for person in ids if person in self._present}
        for person in ids:
            if person not in present:
                present[person] = self._given[person] = self._choose(person, Counter(present.values()))
        while len(self._given) > REMEMBERED:
            del self._given[next(iter(self._given))]
        self._present = present
        return {person: COLOURS[index] for person, index in present.items()}

    def _choose(self, person: int, in_use: Counter[int]) -> int:
        wanted = self._given.get(person, person - 1)
        return min(((wanted + step) % len(COLOURS) for step in range(len(COLOURS))), key=in_use.__getitem__)
