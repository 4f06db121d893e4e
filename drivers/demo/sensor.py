"""What the camera does to the picture: shake, gain, white balance, grey and noise."""

import math

import cv2
import numpy as np

from roomtrack.drivers.demo.conditions import Conditions
from roomtrack.drivers.frame import Image, Size

LUMA, NEAR_INFRARED = (0.114, 0.587, 0.299), (0.15, 0.25, 0.6)
NOISE_UNIT = 24
"""The standard deviation of the stored noise, about a mean of 128."""
NOISE_MARGIN_PX = 199
NOISE_STRIDE = 10_007


def picture_shift(time_s: float, now: Conditions, width: int) -> tuple[float, float]:
    """How far the picture has moved, in pixels."""
    across = 0.6 * math.sin(19 * time_s) + 0.4 * math.sin(47 * time_s)
    down = 0.6 * math.sin(23 * time_s + 1) + 0.4 * math.sin(37 * time_s)
    return width * (now.knock + now.shake * across), width * (now.knock / 2 + now.shake * down)


class Sensor:
    def __init__(self, size: Size, seed: int) -> None:
        self._size = size
        shape = (size[1] + NOISE_MARGIN_PX, size[0] + NOISE_MARGIN_PX)
        random = np.random.default_rng(seed)
        # As in real cameras, most of the noise is shared by the channels.
        shared, own = (random.standard_normal((*shape, channels), np.float32) for channels in (1, 3))
        self._noise = (128.5 + NOISE_UNIT * (0.8 * shared + 0.6 * own)).clip(0, 255).astype(np.uint8)

    def expose(self, image: Image, number: int, time_s: float, now: Conditions) -> Image:
        """Frame `number`'s picture. Its noise is a window on one larger field, moved far for each frame."""
        exposed: cv2.typing.MatLike = image
        if now.shake or now.knock:
            across, down = picture_shift(time_s, now, self._size[0])
            move = np.array([[1, 0, across], [0, 1, down]])
            exposed = cv2.warpAffine(exposed, move, self._size, borderMode=cv2.BORDER_REFLECT)
        if now.gain != 1 or now.warmth:
            exposed = cv2.transform(exposed, now.gain * np.diag([1 - now.warmth, 1, 1 + now.warmth]))
        top, left = divmod(number * NOISE_STRIDE % NOISE_MARGIN_PX**2, NOISE_MARGIN_PX)
        noise = self._noise[top : top + self._size[1], left : left + self._size[0]]
        exposed = cv2.addWeighted(exposed, 1, noise, now.noise / NOISE_UNIT, -128 * now.noise / NOISE_UNIT)
        if colourless := max(now.grey, now.infrared):
            weights = np.array([NEAR_INFRARED if now.infrared else LUMA] * 3)
            exposed = cv2.transform(exposed, colourless * weights + (1 - colourless) * np.eye(3))
        return np.asarray(exposed, np.uint8)
