"""The empty room under given conditions, and the light that falls on whatever stands in it."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from roomtrack.drivers.demo.camera import Floats, Spot
from roomtrack.drivers.demo.conditions import Conditions
from roomtrack.drivers.demo.finishes import Values
from roomtrack.drivers.demo.layout import SCREEN_X, SCREEN_Y, SCREEN_Z
from roomtrack.drivers.demo.stage import Stage
from roomtrack.drivers.frame import Image

SUN_COLOUR, LAMP_COLOUR = np.array([0.8, 0.95, 1.0], np.float32), np.array([0.55, 0.85, 1.0], np.float32)
SHOT_S = 2.5
"""Between cuts in the screen's video."""


def _sun(x: Values, y: Values, z: Values) -> Values:
    """A slanting beam through a window on the left."""
    along, across = x + 0.9 * z, y - 0.25 * x
    inside_m = np.minimum(1.5 - np.abs(along + 0.4), 1.15 - np.abs(across - 4.0))
    return np.asarray(np.clip(inside_m / 0.06, 0, 1), np.float32)


def _lamp(x: Values, y: Values, z: Values) -> Values:
    return np.asarray(np.exp(-((((x - 2.3) ** 2 + (y - 6.0) ** 2 + (z - 1.0) ** 2) / 3.6) ** 2)), np.float32)


def _light(world: ArrayLike, now: Conditions) -> Values:
    """The factor on each channel at points (..., 3)."""
    x, y, z = np.moveaxis(np.asarray(world, np.float32), -1, 0)
    light = np.full((*x.shape, 3), now.light, np.float32)
    if now.sun:
        light += now.sun * _sun(x, y, z)[..., None] * SUN_COLOUR
    if now.lamp:
        light += now.lamp * _lamp(x, y, z)[..., None] * LAMP_COLOUR
    if now.infrared:
        light += now.infrared * ((0.4 + 0.8 * np.exp(-(2 * x**2 + y**2) / 36))[..., None] - light)
    return light


def light_on(spot: Spot, now: Conditions) -> Floats:
    """The factor on each channel for someone standing at `spot`."""
    x, y = spot
    glow = 1.04 - 0.012 * ((x + 0.4) ** 2 + (y - 4.8) ** 2)
    if now.sun or now.lamp or now.infrared:
        return np.asarray(glow * _light([(x, y, 0.3), (x, y, 0.8), (x, y, 1.3)], now).mean(0), float)
    return np.full(3, glow * now.light)


class Backdrop:
    """The lit stage, with the screen's video."""

    def __init__(self, stage: Stage, seed: int) -> None:
        self._stage = stage
        self._lit_for: tuple[float, ...] = ()
        self._lit = np.zeros(0, np.uint8)
        blotches = np.random.default_rng(seed).integers(0, 256, (24, 24, 3), np.uint8)
        self._film = np.asarray(cv2.resize(blotches, (384, 384), interpolation=cv2.INTER_CUBIC), np.uint8)
        x, y, z = np.moveaxis(stage.world, 2, 0)
        across, down = (x - SCREEN_X[0]) / np.ptp(SCREEN_X), (SCREEN_Z[1] - z) / np.ptp(SCREEN_Z)
        self._screen = np.nonzero((abs(across - 0.5) < 0.5) & (abs(down - 0.5) < 0.5) & (abs(y - SCREEN_Y) < 0.03))
        self._film_rows, self._film_columns = 40 * down[self._screen], 70 * across[self._screen]

    def picture(self, time_s: float, now: Conditions) -> Image:
        lights = (now.light, now.sun, now.lamp, now.infrared)
        if lights != self._lit_for:
            self._lit_for, self._lit = lights, self._light_stage(now)
        image = self._lit.copy()
        if now.screen:
            image[self._screen] = now.screen * self._video(time_s)
        return image

    def _light_stage(self, now: Conditions) -> Image:
        if now.sun or now.lamp or now.infrared:
            return np.asarray(cv2.convertScaleAbs(self._stage.picture * _light(self._stage.world, now)), np.uint8)
        return np.asarray(cv2.convertScaleAbs(self._stage.picture, alpha=now.light), np.uint8)

    def _video(self, time_s: float) -> Image:
        """A pan across coloured blotches, which cuts to another every few seconds."""
        shot, into_s = divmod(time_s, SHOT_S)
        rows = self._film_rows + 97 * shot + 9 * into_s * np.sin(2.4 * shot)
        columns = self._film_columns + 151 * shot + 22 * into_s * np.cos(2.4 * shot)
        return np.asarray(self._film[rows.astype(int) % len(self._film), columns.astype(int) % len(self._film)])
