"""Crossings of a counting line."""

from math import dist

from roomtrack.config.sections.room import Line, RoomSettings
from roomtrack.model import Crossings, EventType
from roomtrack.room.plan import Plan
from roomtrack.room.walks import Walk
from roomtrack.room.zones import Emit

LEAVING_MARGIN_SHARE = 0.25
"""Someone who vanishes just past a line, as through a door, needs only this much of the margin."""


class LineCounter:
    """A walk that passes between the ends counts once it has stayed across for `hold_s` and is beyond the margin."""

    def __init__(self, name: str, emit: Emit) -> None:
        self.name = name
        self.crossings = Crossings(0, 0)
        self._emit = emit

    def draw(self, line: Line, plan: Plan, settings: RoomSettings) -> None:
        start, end = map(plan.place, line.points)
        self._x, self._y = start
        self._length = dist(start, end)
        self._along_x, self._along_y = (end[0] - start[0]) / self._length, (end[1] - start[1]) / self._length
        self._level = self._along_x * self._y - self._along_y * self._x
        self._hold_s, self._margin = settings.hold_s, settings.line_margin

    def see(self, person_id: int, walk: Walk, x: float, y: float, now_s: float) -> None:
        """`walk` is about to step to (x, y). Depths are distances from the line, positive on the side called in."""
        before = self._along_x * walk.y - self._along_y * walk.x - self._level
        depth = self._along_x * y - self._along_y * x - self._level
        if (before > 0) != (depth > 0) and walk.pending.pop(self.name, None) is None:
            share = before / (before - depth)
            if self._between_ends(walk.x + share * (x - walk.x), walk.y + share * (y - walk.y)):
                walk.pending[self.name] = (1 if depth > 0 else -1, now_s)
        if self.name in walk.pending:
            side, since_s = walk.pending[self.name]
            if side * depth >= self._margin * walk.body and now_s - since_s >= self._hold_s:
                self._count(person_id, walk)

    def release(self, person_id: int, walk: Walk) -> None:
        depth = self._along_x * walk.y - self._along_y * walk.x - self._level
        if self.name in walk.pending and abs(depth) >= LEAVING_MARGIN_SHARE * self._margin * walk.body:
            self._count(person_id, walk)

    def _between_ends(self, x: float, y: float) -> bool:
        return 0 <= (x - self._x) * self._along_x + (y - self._y) * self._along_y <= self._length

    def _count(self, person_id: int, walk: Walk) -> None:
        inward = walk.pending.pop(self.name)[0] > 0
        self.crossings = Crossings(self.crossings.inward + inward, self.crossings.outward + (not inward))
        self._emit(EventType.LINE_CROSSED, person=person_id, line=self.name, direction="in" if inward else "out")
