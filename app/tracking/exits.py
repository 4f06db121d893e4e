"""Where people can leave, and where they can only be out of sight."""

from collections import deque

from roomtrack.config.sections.room import SceneSettings
from roomtrack.geometry.areas import draw_polygons
from roomtrack.kernels.support.rectangles import Edges, share_inside

MOST_LEARNT_DOORS = 16
BORDER_PX = 3.0
IN_DOORWAY = 0.5


class Exits:
    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._learnt: deque[Edges] = deque(maxlen=MOST_LEARNT_DOORS)

    def draw(self, settings: SceneSettings) -> None:
        self.all_known = bool(settings.doors)
        """Someone who has drawn the doors is taken to have drawn them all."""
        shape = self._height, self._width
        self._doors, self._ignored = draw_polygons(settings.doors, shape), draw_polygons(settings.ignore, shape)

    def learn(self, edges: Edges) -> None:
        """Remember where someone first showed, as they walked in."""
        if not self.is_exit(edges):
            self._learnt.append(edges)

    def at_side(self, edges: Edges) -> bool:
        return edges[0] < BORDER_PX or edges[2] > self._width - BORDER_PX

    def at_top_or_bottom(self, edges: Edges) -> bool:
        return edges[1] < BORDER_PX or edges[3] > self._height - BORDER_PX

    def at_border(self, edges: Edges) -> bool:
        return self.at_side(edges) or self.at_top_or_bottom(edges)

    def is_exit(self, edges: Edges) -> bool:
        left, top, right, bottom = (max(int(edge), 0) for edge in edges)
        return (
            self.at_border(edges)
            or bool(self._doors[top : bottom + 1, left : right + 1].any())
            or any(share_inside(edges, door) > IN_DOORWAY for door in self._learnt)
        )

    def is_ignored(self, edges: Edges) -> bool:
        """Whether the middle of the box is in an area of `scene.ignore`."""
        x, y = int((edges[0] + edges[2]) / 2), int((edges[1] + edges[3]) / 2)
        return bool(self._ignored[min(max(y, 0), self._height - 1), min(max(x, 0), self._width - 1)])
