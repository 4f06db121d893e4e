"""Polygons, typed as fractions of the picture, as pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from roomtrack.drivers.frame import Image
from roomtrack.model import Point


def draw_polygons(polygons: Sequence[Sequence[Point]], shape: tuple[int, int]) -> Image:
    """A picture of `shape` rows and columns that is 255 inside any polygon."""
    picture = np.zeros(shape, np.uint8)
    for polygon in polygons:
        cv2.fillPoly(picture, [np.rint(np.multiply(polygon, shape[::-1]) - 0.5).astype(np.int32)], (255,))
    return picture
