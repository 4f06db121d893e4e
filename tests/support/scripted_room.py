"""A Room fed with people that a test places by their feet, with no pictures or tracker."""

import numpy as np

from roomtrack.config import Config
from roomtrack.drivers.frame import Frame, Signal
from roomtrack.model import Box, Person, Result
from roomtrack.room import Room

SIZE = (400, 300)
BODY_PX = 100
FRAME = Frame(np.zeros((1, 1, 3), np.uint8), 0.0)
SOFA = {"name": "sofa", "points": [[0, 0.5], [0.25, 0.5], [0.25, 1], [0, 1]]}
"""x from 0 to 100, and y from 150 down."""
DOOR = {"name": "door", "points": [[0.5, 0.9], [0.5, 0.5]]}
"""x = 200, and y from 150 to 270. In is to the right."""
AWKWARD_NAMES = [
    *("living room", "living_room", "Living room", "living/room", "living-room", "café", "cafe", "#", "+", "a/#"),
    *("<script>alert(1)</script>", "=1+1", "'=1+1", 'say "a,b"', "{{ 1 }}", "$SYS", "客厅", "厨房", "no", "person"),
]


def person(identity, x, y=200, **details):
    return Person(identity, Box(x - 15, y - BODY_PX, 30, BODY_PX), **details)


class ScriptedRoom:
    def __init__(self, rate_hz=25, **settings):
        self.config = Config(**settings)
        self.room = Room(self.config)
        self.rate_hz, self.size = rate_hz, SIZE
        self.time, self.index = 0.0, 0
        self.events, self.outputs = [], []

    def show(self, *people, signal=Signal.OK):
        self.result = Result(self.config.name, self.index, self.time, self.size, signal, list(people), FRAME.image)
        self.room.update(self.result)
        self.events += self.result.events
        for output in self.outputs:
            output.write(FRAME, self.result)
        self.time, self.index = self.time + 1 / self.rate_hz, self.index + 1
        return self.result

    def walk(self, seconds, paths, **details):
        """Move each id of `paths` steadily through its points."""
        for share in np.linspace(0, 1, round(seconds * self.rate_hz)):
            self.show(*(person(identity, *_along(points, share), **details) for identity, points in paths.items()))
        return self.result

    def wait(self, seconds):
        return self.walk(seconds, {})

    def reconfigure(self, **settings):
        self.config = Config(**self.config.model_dump() | settings)
        for part in self.room, *self.outputs:
            part.reconfigure(self.config)

    def story(self):
        return [(event.type, event.person) for event in self.events]


def _along(points, share):
    return (float(np.interp(share, np.linspace(0, 1, len(points)), axis)) for axis in zip(*points, strict=True))
