"""Who is in each zone."""

from collections.abc import Callable

import cv2
import numpy as np

from roomtrack.config.sections.room import RoomSettings, Zone
from roomtrack.model import EventType, Person
from roomtrack.room.plan import Plan

Emit = Callable[..., None]
"""Takes an event's type, and its details by name."""


class ZoneWatch:
    """Someone enters by staying inside for `hold_s`, and leaves by staying as long beyond the margin."""

    def __init__(self, name: str, emit: Emit) -> None:
        self.name = name
        self.since_s: dict[int, float] = {}
        """When each occupant came in."""
        self._changing_since_s: dict[int, float] = {}
        self._emit = emit

    def draw(self, zone: Zone, plan: Plan, settings: RoomSettings) -> None:
        self._outline = np.array([plan.place(point) for point in zone.points], np.float32)
        self._left, self._top = self._outline.min(axis=0).tolist()
        self._right, self._bottom = self._outline.max(axis=0).tolist()
        self._hold_s, self._margin = settings.hold_s, settings.zone_margin

    def see(self, person: Person, x: float, y: float, body: float, now_s: float) -> None:
        within_bounds = self._left <= x <= self._right and self._top <= y <= self._bottom
        inside = within_bounds and cv2.pointPolygonTest(self._outline, (x, y), False) >= 0
        occupant = person.id in self.since_s
        if occupant and not inside:
            inside = -cv2.pointPolygonTest(self._outline, (x, y), True) <= self._margin * body
        if inside != occupant:
            self._change(person.id, inside, now_s)
        elif self._changing_since_s:
            self._changing_since_s.pop(person.id, None)
        if (occupant or inside) and person.id in self.since_s:
            person.zones = {**person.zones, self.name: now_s - self.since_s[person.id]}

    def release(self, person_id: int, now_s: float) -> None:
        left_s = self._changing_since_s.pop(person_id, now_s)
        if (since_s := self.since_s.pop(person_id, None)) is not None:
            self._emit(EventType.ZONE_LEFT, person=person_id, zone=self.name, dwell_s=max(left_s - since_s, 0.0))

    def _change(self, person_id: int, inside: bool, now_s: float) -> None:
        if now_s - self._changing_since_s.setdefault(person_id, now_s) < self._hold_s:
            return
        if inside:
            self.since_s[person_id] = self._changing_since_s.pop(person_id)
            self._emit(EventType.ZONE_ENTERED, person=person_id, zone=self.name)
        else:
            self.release(person_id, now_s)
