"""Colours, and the few marks that everything else is drawn with."""

import math
import threading
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from roomtrack.drivers.frame import Image, Size
from roomtrack.model import Point

Colour = tuple[int, int, int]
"""Blue, green, red."""


def rgb(code: int) -> Colour:
    return code & 255, code >> 8 & 255, code >> 16


BACKDROP = rgb(0x14161B)
PANEL = rgb(0x1F232B)
RULE = rgb(0x3A404C)
MUTED = rgb(0x98A1B0)
INK = rgb(0xF0F2F5)
ACCENT = rgb(0x5CB8FF)
WARNING = rgb(0xFFC24D)
DANGER = rgb(0xFF7A70)

TEXT_PX = 14
BOLD = 600
DASH_PX = 7
_SUBPIXEL_BITS = 4


class Rect(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.left + self.width and self.top <= y < self.top + self.height

    def of(self, image: Image) -> Image:
        return image[
            max(0, self.top) : max(0, self.top + self.height), max(0, self.left) : max(0, self.left + self.width)
        ]


class _Fonts(threading.local):
    """Drawing changes a font's state, so the window and each --video have their own."""

    def __init__(self) -> None:
        self.sans = cv2.FontFace("sans")


_fonts = _Fonts()


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def blank(size: Size, colour: Colour = BACKDROP) -> Image:
    image = np.empty((size[1], size[0], 3), np.uint8)
    fill(image, Rect(0, 0, *size), colour)
    return image


def stretch(image: Image, size: Size, interpolation: int = cv2.INTER_LINEAR) -> Image:
    """Always a new picture, to be drawn on."""
    return np.asarray(cv2.resize(image, size, interpolation=interpolation), np.uint8)


def fill(canvas: Image, rect: Rect, colour: Colour) -> None:
    cv2.rectangle(canvas, rect, colour, cv2.FILLED)


def text_width(text: str, size_px: int = TEXT_PX, weight: int = 400) -> int:
    return int(cv2.getTextSize((0, 0), _valid(text), (0, 0), _fonts.sans, size_px, weight)[2]) if text else 0


def write(canvas: Image, text: str, at: Point, colour: Colour = INK, size_px: int = TEXT_PX, weight: int = 400) -> int:
    """Write from `at`, the left end of the text's middle line. Returns the column where it ends."""
    origin = round(at[0]), round(at[1] + size_px * 0.36)
    if not text:
        return origin[0]
    return int(cv2.putText(canvas, _valid(text), origin, colour, _fonts.sans, size_px, weight)[0][0])


def _valid(text: str) -> str:
    """OpenCV crashes on a file's name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def wrap(text: str, width_px: int, size_px: int = TEXT_PX) -> list[str]:
    lines = []
    for paragraph in text.splitlines():
        line = ""
        for word in paragraph.split():
            if line and text_width(f"{line} {word}", size_px) > width_px:
                lines.append(line)
                line = ""
            line = f"{line} {word}".lstrip()
        lines.append(line)
    return lines


def tag(canvas: Image, text: str, at: Point, ground: Colour, ink: Colour = BACKDROP, size_px: int = 13) -> Rect:
    """Text on a plate whose bottom left is `at`, moved if need be to stay in the picture."""
    width, height = text_width(text, size_px, BOLD) + size_px * 3 // 4, round(size_px * 1.45)
    left = max(0, min(round(at[0]), canvas.shape[1] - width))
    top = max(0, min(round(at[1]), canvas.shape[0]) - height)
    fill(canvas, Rect(left, top, width, height), ground)
    write(canvas, text, (left + size_px * 3 // 8, top + height / 2), ink, size_px, BOLD)
    return Rect(left, top, width, height)


def stroke(canvas: Image, points: Sequence[Point], colour: Colour, width_px: int = 1, closed: bool = False) -> None:
    cv2.polylines(canvas, [_fixed(points)], closed, colour, width_px, cv2.LINE_AA, _SUBPIXEL_BITS)


def dashes(canvas: Image, points: Sequence[Point], colour: Colour, width_px: int = 1) -> None:
    """A closed, dashed outline."""
    pieces = []
    for start, end in pairwise([*points, points[0]]):
        count = min(int(math.dist(start, end) / DASH_PX / 2) + 1, 200)
        pieces += list(_fixed(np.linspace(start, end, 2 * count).tolist()).reshape(-1, 2, 2))
    cv2.polylines(canvas, pieces, False, colour, width_px, cv2.LINE_AA, _SUBPIXEL_BITS)


def shade(canvas: Image, points: Sequence[Point], colour: Colour, opacity: float = 1.0) -> None:
    corners = np.rint(points).astype(np.int32)
    left, top, width, height = cv2.boundingRect(corners)
    region = Rect(left, top, width, height).of(canvas)
    if region.size:
        painted = region.copy()
        cv2.fillPoly(painted, [corners], colour, cv2.LINE_AA, offset=(-max(0, left), -max(0, top)))
        cv2.addWeighted(painted, opacity, region, 1 - opacity, 0, region)


def dot(canvas: Image, at: Point, radius_px: float, colour: Colour) -> None:
    x, y, radius = _fixed([*at, radius_px]).tolist()
    cv2.circle(canvas, (x, y), radius, colour, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)


def _fixed(numbers: Sequence[Point] | Sequence[float]) -> NDArray[np.int32]:
    return np.multiply(numbers, 1 << _SUBPIXEL_BITS).clip(-(1 << 22), 1 << 22).astype(np.int32)
