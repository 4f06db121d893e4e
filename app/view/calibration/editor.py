"""Clicks and keys into shapes. Each finished change is used and saved at once."""

import logging
import math
from collections.abc import Sequence
from itertools import count
from typing import Any

import cv2
import numpy as np

from roomtrack.drivers.frame import Size
from roomtrack.errors import RoomtrackError
from roomtrack.model import Point
from roomtrack.runtime.camera import Camera
from roomtrack.runtime.settings import LiveSettings
from roomtrack.view.calibration.tools import LINE, TOOLS, Question, Shape, Tool

log = logging.getLogger(__name__)

REACH_PX = 9
DECIMALS = 4


class Editor:
    """Points are fractions of a picture that is `size` pixels on the screen."""

    def __init__(self, camera: Camera, settings: LiveSettings) -> None:
        self.tool = TOOLS[0]
        self.size: Size = (1, 1)
        self.pointer: Point = (0.0, 0.0)
        self.points: list[Point] = []
        self.answers: list[Any] | None = None
        """Those given so far, once the shape has all its points."""
        self.typed = ""
        self._camera, self._settings = camera, settings
        self._held: tuple[int, int] | None = None
        self._held_from: Point = (0.0, 0.0)
        self._earlier: list[dict[str, Any]] = []

    @property
    def shapes(self) -> list[Shape]:
        """The tool's, with a corner that is being dragged at the pointer."""
        shapes = self.tool.read(self._camera.config)
        if self._held and self._held[0] < len(shapes) and self.pointer != self._held_from:
            number, corner = self._held
            points = tuple(self.pointer if n == corner else point for n, point in enumerate(shapes[number].points))
            shapes[number] = shapes[number]._replace(points=points)
        return shapes

    @property
    def question(self) -> Question | None:
        return None if self.answers is None else self.tool.questions[len(self.answers)]

    @property
    def default_name(self) -> str:
        taken = {shape.answers[0] for shape in self.shapes}
        return next(name for number in count(1) if (name := f"{self.tool.name} {number}") not in taken)

    def choose(self, tool: Tool) -> None:
        self.tool = tool
        self.cancel()

    def cancel(self) -> None:
        self.points, self.answers, self.typed, self._held = [], None, "", None

    def move(self, x_px: int, y_px: int) -> None:
        self.pointer = _fraction(x_px, self.size[0]), _fraction(y_px, self.size[1])

    def press(self) -> None:
        if self.question:
            return
        if not self.points and (corner := self._corner_at_pointer()):
            self._held, self._held_from = corner, self.pointer
        else:
            self._add_point()

    def release(self) -> None:
        """A corner that was clicked and not dragged starts a new shape, so that neighbours can share it."""
        shapes, held, self._held = self.shapes, self._held, None
        if held and self.pointer == self._held_from:
            self._add_point()
        elif held:
            self._commit(shapes)

    def enter(self) -> None:
        if self.question:
            self._answer(self.question)
        elif not self.tool.clicks and len(self.points) >= 3:
            self._finish([])

    def erase(self) -> None:
        """Take back the last letter or point."""
        if self.question:
            self.typed = self.typed[:-1]
        elif self.points:
            self.points.pop()

    def delete(self) -> None:
        if self.points:
            self.erase()
        elif (number := self._shape_at_pointer()) is not None:
            self._commit([shape for n, shape in enumerate(self.shapes) if n != number])

    def flip(self) -> None:
        """Turn round the line at the pointer, or else the last one."""
        if self.tool is LINE and (shapes := self.shapes):
            number = self._shape_at_pointer()
            number = -1 if number is None else number
            shapes[number] = shapes[number]._replace(points=shapes[number].points[::-1])
            self._commit(shapes)

    def undo(self) -> None:
        self.cancel()
        if self._earlier:
            self._use(self._earlier.pop())

    def _add_point(self) -> None:
        if not self.tool.clicks and len(self.points) >= 3 and self._near(self.points[0]):
            self._finish([])
        elif not (self.points and self._near(self.points[-1])):
            self.points.append(self.pointer)
            if len(self.points) == len(self.tool.clicks):
                self._finish([])

    def _answer(self, question: Question) -> None:
        text, self.typed = self.typed.strip(), ""
        try:
            answer = (
                float(text.removesuffix("m").replace(",", ".")) if question.in_metres else text or self.default_name
            )
        except ValueError:
            log.warning("Type a length in metres, such as 2.5.")
        else:
            self._finish([*(self.answers or ()), answer])

    def _finish(self, answers: list[Any]) -> None:
        """Ask the next question, or keep the shape. If it is refused, ask again, so that the clicks are not lost."""
        if len(answers) < len(self.tool.questions):
            self.answers = answers
        elif self._commit([*self.shapes, Shape(tuple(self.points), tuple(answers))]):
            self.cancel()
        else:
            self.answers = [] if answers else None

    def _commit(self, shapes: Sequence[Shape]) -> bool:
        before = self.tool.write(self.tool.read(self._camera.config))
        if used := self._use(self.tool.write(shapes)):
            self._earlier.append(before)
        return used

    def _use(self, values: dict[str, Any]) -> bool:
        try:
            self._settings.adjust(self._camera, values)
        except RoomtrackError as error:
            log.warning("%s", error)
            return False
        self._settings.save()
        return True

    def _near(self, point: Point) -> bool:
        return math.dist(np.multiply(point, self.size), np.multiply(self.pointer, self.size)) <= REACH_PX

    def _corner_at_pointer(self) -> tuple[int, int] | None:
        corners = (
            (n, corner, point) for n, shape in enumerate(self.shapes) for corner, point in enumerate(shape.points)
        )
        return next(((number, corner) for number, corner, point in corners if self._near(point)), None)

    def _shape_at_pointer(self) -> int | None:
        pointer = np.multiply(self.pointer, self.size).tolist()
        for number, shape in reversed(list(enumerate(self.shapes))):
            outline = np.multiply(shape.points[:4] if self.tool.clicks else shape.points, self.size).astype(np.float32)
            if cv2.pointPolygonTest(outline, pointer, measureDist=True) >= -REACH_PX:
                return int(number)
        return None


def _fraction(position_px: int, length_px: int) -> float:
    """The border is hard to hit exactly, so it draws in what is near."""
    if position_px < REACH_PX or position_px >= length_px - REACH_PX:
        return 0.0 if position_px < REACH_PX else 1.0
    return round(position_px / length_px, DECIMALS)
