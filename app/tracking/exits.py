"""Where people can leave, and where they can only be out of sight."""

from collections import deque

from roomtrack.config.sections.scene import SceneSettings
from roomtrack.geometry.areas import draw_polygons
from roomtrack.tracking.track import Track

MOST_LEARNT_DOORS = 16


class Exits:
    def __init__(self) -> None:
        self._learnt: deque[tuple[float, float, float, float]] = deque(maxlen=MOST_LEARNT_DOORS)

    def draw(self, settings: SceneSettings, shape: tuple[int, int]) -> None:
        self.all_known = bool(settings.doors)
        """Someone who has drawn the doors is taken to have drawn them all."""
        self._any_ignored = bool(settings.ignore)
        self._doors, self._ignored = draw_polygons(settings.doors, shape), draw_polygons(settings.ignore, shape)

    def learn(self, track: Track) -> None:
        """Remember where `track`, at its present size, first showed."""
        door = (track.origin[0] + track.origin[2]) / 2, track.y, track.width, track.height
        if not self._is_learnt(*door):
            self._learnt.append(door)

    def is_door(self, track: Track) -> bool:
        return bool(self._doors[_window(track)].any()) or self._is_learnt(track.x, track.y, track.width, track.height)

    def mark_veiled(self, tracks: list[Track]) -> None:
        if self._any_ignored:
            for track in tracks:
                track.veiled = bool(self._ignored[_window(track)].any())

    def _is_learnt(self, x: float, y: float, width: float, height: float) -> bool:
        return any(
            abs(door_x - x) < max(door_width, width, 0.3 * door_height) and abs(door_y - y) < 0.3 * door_height
            for door_x, door_y, door_width, door_height in self._learnt
        )


def _window(track: Track) -> tuple[slice, slice]:
    left, top, right, bottom = (max(int(edge), 0) for edge in track.edges)
    return slice(top, bottom + 1), slice(left, right + 1)
