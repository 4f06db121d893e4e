"""What can be drawn, and how each kind of shape stands in the config."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from roomtrack.config import Config
from roomtrack.config.sections.room import Line, Zone
from roomtrack.drawing import places
from roomtrack.drawing.style import Colour
from roomtrack.model import Point


class Shape(NamedTuple):
    points: tuple[Point, ...]
    """Fractions of the picture."""
    answers: tuple[Any, ...] = ()
    """To its tool's questions."""


class Question(NamedTuple):
    text: str
    in_metres: bool = False
    between: tuple[int, ...] = ()
    """The two points that it is about."""


@dataclass(frozen=True)
class Tool:
    name: str
    colour: Colour
    purpose: str
    read: Callable[[Config], list[Shape]]
    write: Callable[[Sequence[Shape]], dict[str, Any]]
    """Gives values by dotted key."""
    clicks: tuple[str, ...] = ()
    """What each click is for. A tool with none draws polygons."""
    questions: tuple[Question, ...] = ()


def _read_named(places: Sequence[Zone | Line]) -> list[Shape]:
    return [Shape(place.points, (place.name,)) for place in places]


def _write_named(shapes: Sequence[Shape]) -> list[dict[str, Any]]:
    return [{"name": shape.answers[0], "points": shape.points} for shape in shapes]


def _read_floor(config: Config) -> list[Shape]:
    floor = config.floor
    if not (floor.corners and floor.sides_m and floor.foot and floor.head):
        return []
    return [Shape((*floor.corners, floor.foot, floor.head), (*floor.sides_m, floor.height_m))]


def _write_floor(shapes: Sequence[Shape]) -> dict[str, Any]:
    """There is one floor, so a new one replaces the old."""
    keys = "floor.corners", "floor.sides_m", "floor.foot", "floor.head", "floor.height_m"
    if not shapes:
        return dict.fromkeys(keys)
    points, answers = shapes[-1]
    return dict(zip(keys, (points[:4], answers[:2], *points[4:], answers[2]), strict=True))


IGNORE = Tool(
    "ignored area",
    places.IGNORED,
    "Nobody new is found here. Outline screens, mirrors and windows.",
    lambda config: [Shape(points) for points in config.scene.ignore],
    lambda shapes: {"scene.ignore": [shape.points for shape in shapes]},
)
DOOR = Tool(
    "door",
    places.DOOR,
    "Someone who vanishes here has left. Outline the whole doorway.",
    lambda config: [Shape(points) for points in config.scene.doors],
    lambda shapes: {"scene.doors": [shape.points for shape in shapes]},
)
ZONE = Tool(
    "zone",
    places.ZONE,
    "An area with its own count. Outline it on the floor, where feet will be.",
    lambda config: _read_named(config.room.zones),
    lambda shapes: {"room.zones": _write_named(shapes)},
    questions=(Question("Its name"),),
)
LINE = Tool(
    "line",
    places.LINE,
    "Counts the feet that cross it. The arrowhead points the way that is in.",
    lambda config: _read_named(config.room.lines),
    lambda shapes: {"room.lines": _write_named(shapes)},
    ("one end of the line", "its other end"),
    (Question("Its name"),),
)
FLOOR = Tool(
    "floor",
    places.FLOOR,
    "Gives positions in metres, and tells people from pets. The grid should lie flat on the floor.",
    _read_floor,
    _write_floor,
    (
        "a corner of a large rectangle on the floor",
        "the next corner",
        "the third corner",
        "the last corner",
        "the foot of something upright, such as a door or a person",
        "its top",
    ),
    (
        Question("The white side, in metres", True, (0, 1)),
        Question("The next side, in metres", True, (1, 2)),
        Question("The upright's height, in metres", True, (4, 5)),
    ),
)
TOOLS = IGNORE, DOOR, ZONE, LINE, FLOOR
