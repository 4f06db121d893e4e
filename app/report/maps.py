"""Paths and the heat map, as SVG over the picture's outline."""

import math
from html import escape

import cv2
import numpy as np
from numpy.typing import NDArray

from roomtrack.config.sections.room import RoomSettings
from roomtrack.drivers.frame import Image
from roomtrack.report.survey import SAMPLE_EVERY_S, Survey, Visit
from roomtrack.report.text import clock, data_url

WIDTH = 640
MOST_PATHS = 250
MOST_PATH_POINTS = 80
HEAT_COLUMNS = 160
HEAT_BLUR_CELLS = 2.5
LONGEST_SAMPLE_S = 2.0
"""A longer gap between two samples is a gap in the signal."""
GOLDEN_ANGLE_DEG = 137.5


class Maps:
    def __init__(self, found: Survey, places: RoomSettings, picture: Image | None) -> None:
        self._found, self._places = found, places
        self._height = min(max(round(WIDTH * found.size[1] / found.size[0]), WIDTH // 8), WIDTH * 4)
        self._scale = np.divide((WIDTH, self._height), found.size)
        self._backdrop = "" if picture is None else self._image(cv2.resize(picture, (WIDTH, self._height)), "jpeg")
        self.every = math.ceil(len(found.visits) / MOST_PATHS) or 1
        """One in this many visits has its path drawn."""

    def paths(self) -> str:
        visits = self._found.visits[:: self.every]
        opacity = min(0.9, 4 / math.sqrt(len(visits) or 1))
        return self._map(
            "Paths", f'<g class="paths" stroke-opacity="{opacity:.2f}">{"".join(map(self._path, visits))}</g>'
        )

    def heat(self) -> str:
        seconds = cv2.GaussianBlur(self.seconds_by_cell(), (0, 0), HEAT_BLUR_CELLS)
        # One sitter can outweigh a day of passers-by, so the scale is logarithmic above the usual time at a spot.
        usual_s = np.median(seconds[seconds > seconds.max() / 10_000]) if seconds.any() else 1.0
        levels = np.log1p(seconds / usual_s)
        levels /= levels.max() or 1.0
        colours = cv2.applyColorMap((235 - 205 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)
        opacity = (220 * np.minimum(5 * levels, 1)).astype(np.uint8)
        return self._map("Heat map", self._image(np.dstack([colours, opacity]), "png"))

    def seconds_by_cell(self) -> NDArray[np.float64]:
        cells = np.zeros((HEAT_COLUMNS * self._height // WIDTH, HEAT_COLUMNS))
        shape = np.array(cells.shape[::-1])
        for visit in self._found.visits:
            path = visit.path
            columns, rows = (path[:, 1:] / self._found.size * shape).clip(0, shape - 1).astype(int).T
            spans_s = np.diff(path[:, 0], append=path[-1, 0] + SAMPLE_EVERY_S)
            np.add.at(cells, (rows, columns), spans_s.clip(0, LONGEST_SAMPLE_S))
        return cells

    def _path(self, visit: Visit) -> str:
        points = simplified(visit.path[:, 1:] * self._scale, 2.0, MOST_PATH_POINTS).round().astype(int)
        (x, y), route = points[0], " ".join(map(str, points.ravel()))
        return (
            f'<g stroke="hsl({visit.person * GOLDEN_ANGLE_DEG % 360:.0f} 75% 45%)">'
            f"<title>Person {visit.person}, {clock(visit.entered_s)} to {clock(visit.left_s)}</title>"
            f'<circle cx="{x}" cy="{y}" r="3"/><polyline points="{route}"/></g>'
        )

    def _map(self, label: str, content: str) -> str:
        layers = self._backdrop + content + self._outlines()
        return f'<svg class="map" viewBox="0 0 {WIDTH} {self._height}" role="img" aria-label="{label}">{layers}</svg>'

    def _outlines(self) -> str:
        parts = []
        for style, places in ("zone", self._places.zones), ("line", self._places.lines):
            for place in places:
                points = np.multiply(place.points, (WIDTH, self._height)).round().astype(int)
                x, y = points[points[:, 1].argmin()].tolist()
                anchor = "end" if x > 0.8 * WIDTH else "start"
                parts.append(f'<polygon class="{style}" points="{" ".join(map(str, points.ravel()))}"/>')
                parts.append(f'<text x="{x}" y="{max(y - 6, 16)}" text-anchor="{anchor}">{escape(place.name)}</text>')
        return "".join(parts)

    def _image(self, pixels: cv2.typing.MatLike, kind: str) -> str:
        url = data_url(f"image/{kind}", cv2.imencode(f".{kind}", pixels)[1].tobytes())
        return f'<image href="{url}" width="{WIDTH}" height="{self._height}" preserveAspectRatio="none"/>'


def simplified(points: NDArray[np.float64], tolerance: float, most: float = math.inf) -> NDArray[np.float32]:
    """`points` (n, 2) without the wobbles smaller than `tolerance`, and without larger ones if there are too many."""
    kept = points.astype(np.float32)
    while len(kept := np.asarray(cv2.approxPolyDP(kept, tolerance, False), np.float32).reshape(-1, 2)) > most:
        tolerance *= 1.5
    return kept
