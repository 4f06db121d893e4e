"""Flat two-tone figures on a plain wall, with a perfect mask, to try the tracker apart from segmentation."""

from typing import NamedTuple

import numpy as np

from roomtrack import load_config
from roomtrack.detection.schedule import BLOB_LOOK
from roomtrack.kernels.people import histograms
from roomtrack.kernels.pixels import blobs, planes
from roomtrack.kernels.support.compiler import prepare
from roomtrack.segmentation.foreground import Foreground
from roomtrack.tracking.appearance import LooksPalette, take_sample
from roomtrack.tracking.tracker import PeopleTracker

WALL = (150, 160, 165)
RED, BLUE = ((40, 40, 190), (90, 60, 40)), ((190, 110, 40), (50, 50, 50))
GREEN, YELLOW = ((60, 150, 50), (40, 60, 100)), ((50, 200, 230), (110, 40, 110))
BLACK, WHITE = ((25, 25, 25),) * 2, ((235, 235, 235),) * 2
STEP_S = 0.04


class Figure(NamedTuple):
    clothes: tuple
    left: float
    top: float = 50
    width: int = 16
    height: int = 48

    @property
    def edges(self):
        left, top = round(self.left), round(self.top)
        return left, top, left + self.width, top + self.height


def settings(*overrides):
    return load_config(overrides=[f"tracking.{each}" for each in overrides])


def foreground(*figures, seed=0):
    """Later figures are in front."""
    prepare(blobs, planes, histograms)
    image, mask = np.full((144, 192, 3), WALL, float), np.zeros((144, 192), np.uint8)
    for figure in figures:
        left, top, right, bottom = figure.edges
        image[top:bottom, left:right] = figure.clothes[1]
        image[top : (top + bottom) // 2, left:right] = figure.clothes[0]
        mask[top:bottom, left:right] = 255
    image = (image + np.random.default_rng(seed).integers(-4, 5, image.shape)).astype(np.uint8)
    picture, runs = np.empty((3, *mask.shape), np.uint8), blobs.room_for_runs(mask.shape)
    planes.split_ycbcr(image, picture)
    count, found = blobs.find_runs(mask, runs)
    return Foreground(image, picture, mask, mask, runs[:count], found, np.zeros_like(mask), mask, 150.0, False)


def look_at(figure, seed=0):
    front, palette = foreground(figure, seed=seed), LooksPalette()
    palette.follow(front.brightness)
    return take_sample(front, front.mask, 255, figure.edges, palette)


class Stage:
    def __init__(self, *overrides):
        self.tracker = PeopleTracker(settings(*overrides))
        self.scene = self.tracker.scene

    def show(self, *figures):
        self.tracker.follow(foreground(*figures), STEP_S, BLOB_LOOK)

    def walk(self, figures, steps_px, frames):
        """Gives the figures where they end."""
        for _ in range(frames):
            figures = [one._replace(left=one.left + step) for one, step in zip(figures, steps_px, strict=True)]
            self.show(*figures)
        return figures

    def track_at(self, figure):
        return min(self.scene.tracks, key=lambda track: abs(track.edges[0] - figure.left))

    def ids(self, figures):
        return [self.track_at(figure).identity.id for figure in figures]
