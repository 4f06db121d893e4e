"""The parts of a picture that the network is shown, each scaled so that its people are the size that it sees best.

That finds small people far better than the whole picture does, and costs less.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from roomtrack.drivers.frame import Size
from roomtrack.kernels.pixels import resampling
from roomtrack.kernels.pixels.encoding import PATCH_PX
from roomtrack.kernels.support.arrays import Bytes3
from roomtrack.kernels.support.rectangles import Edges, area_of, shared_area

GRID_PX = 2 * PATCH_PX
WHOLE_AREA_PX = 192 * 144
"""What the network is shown of a whole picture, whatever its size and shape."""
BODY_PX = 72
"""The body size, which is the side of a square as large as the box, at which the network does best."""
LENGTH_PX = 116
"""Someone who is shown longer than this may be taken for two."""
MOST_ZOOM = 3.0
MARGIN, MARGIN_PX = 0.13, 3
"""Around each box: a share of the body size, and a little more."""
CONTEXT, MOST_CONTEXT_PX = 0.7, 14
"""Added around something new: a share of its length, and at most."""
BUDGET, BUDGET_EACH, MOST_BUDGET = 0.35, 0.15, 1.0
"""Shares of WHOLE_AREA_PX, for all the crops of one look: to begin with, for each box, and at most."""


class Crop(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    size: Size
    """What it is scaled to."""

    @property
    def edges(self) -> Edges:
        return self.left, self.top, self.right, self.bottom

    def cut(self, planes: Bytes3, *, mirrored: bool = False) -> Bytes3:
        """Whoever calls it must `prepare(resampling)`."""
        left, top, right, bottom, (width, height) = self
        shown = np.empty((len(planes), height, width), np.uint8)
        if bottom - top > 2 * height:  # Interpolating would pass over some pixels.
            parts = planes[:, top:bottom, left:right]
            planes = np.array([cv2.resize(part, self.size, interpolation=cv2.INTER_AREA) for part in parts], np.uint8)
            left, top, right, bottom = 0, 0, width, height
        resampling.resample(planes, left, top, right, bottom, mirrored, shown)
        return shown


class _Group(NamedTuple):
    edges: Edges
    zoom: float
    weight: float
    """The sum of its body sizes, so that a scrap of foreground does not set the zoom for a person beside it."""
    is_due: bool

    def joined(self, other: "_Group") -> "_Group":
        (a, b, c, d), (e, f, g, h), weight = self.edges, other.edges, self.weight + other.weight
        zoom = self.zoom ** (self.weight / weight) * other.zoom ** (other.weight / weight)
        return _Group((min(a, e), min(b, f), max(c, g), max(d, h)), zoom, weight, self.is_due or other.is_due)


def crop_whole(picture: Size, stretch: float) -> Crop:
    """`stretch` is a pixel's true width over its height. A crop gives the picture its true shape again."""
    width, height = picture
    return _crop((0, 0, width, height), math.sqrt(WHOLE_AREA_PX / (width * height)), stretch)


def crop_around(due: Sequence[Edges], others: Sequence[Edges], picture: Size, stretch: float) -> list[Crop]:
    """Crops that hold each box that is `due`, with a margin. They do not overlap, and cut through none of `others`."""
    groups: list[_Group] = []
    for number, edges in enumerate([*due, *others]):
        group = _surround(edges, picture, stretch, is_due=number < len(due))
        while near := next((other for other in groups if shared_area(group.edges, other.edges)), None):
            groups.remove(near)
            group = group.joined(near)
        groups.append(group)
    groups = [group for group in groups if group.is_due]
    budget_px = min(BUDGET + BUDGET_EACH * len(due), MOST_BUDGET) * WHOLE_AREA_PX
    wanted_px = sum(area_of(group.edges) * group.zoom**2 for group in groups)
    thrift = math.sqrt(budget_px / max(wanted_px, budget_px))
    return [_crop(group.edges, group.zoom * thrift, stretch) for group in groups]


def with_context(edges: Edges) -> Edges:
    """Something new in the mask may be only a foot or a hand."""
    left, top, right, bottom = edges
    spare = min(CONTEXT * max(right - left, bottom - top), MOST_CONTEXT_PX)
    return left - spare, top - spare, right + spare, bottom + spare


def _surround(edges: Edges, picture: Size, stretch: float, *, is_due: bool) -> _Group:
    left, top, right, bottom = edges
    size = math.sqrt(max(area_of(edges), 1))
    margin, (width, height), widening = MARGIN_PX + MARGIN * size, picture, math.sqrt(stretch)
    length = max((right - left) * widening, (bottom - top) / widening, 1)
    across, down = margin / widening, margin * widening
    left, top = min(max(left - across, 0), width - GRID_PX), min(max(top - down, 0), height - GRID_PX)
    right, bottom = max(min(right + across, width), left + GRID_PX), max(min(bottom + down, height), top + GRID_PX)
    return _Group((left, top, right, bottom), min(BODY_PX / size, LENGTH_PX / length, MOST_ZOOM), size, is_due)


def _crop(edges: Edges, zoom: float, stretch: float) -> Crop:
    left, top, right, bottom = map(round, edges)
    across, down = zoom * math.sqrt(stretch) / GRID_PX, zoom / math.sqrt(stretch) / GRID_PX
    size = GRID_PX * max(round((right - left) * across), 2), GRID_PX * max(round((bottom - top) * down), 2)
    return Crop(left, top, right, bottom, size)
