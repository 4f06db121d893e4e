"""The background as it would look in this frame's light."""

import numpy as np

from roomtrack.kernels.arrays import Bytes3, Floats1, Floats3
from roomtrack.kernels.compiler import kernel
from roomtrack.kernels.light import BLACK_OFFSET, GAIN, SATURATION, TINT_1, TINT_2
from roomtrack.kernels.planes import NEUTRAL, to_level

F = np.float32


@kernel
def relight(background: Floats3, light: Floats1, out: Bytes3) -> None:
    lightness, expected, gain = background[0].reshape(-1), out[0].reshape(-1), light[GAIN]
    for i in range(expected.size):
        expected[i] = to_level(gain * (lightness[i] + F(BLACK_OFFSET)) - F(BLACK_OFFSET))
    for plane in range(1, 3):
        colour, expected = background[plane].reshape(-1), out[plane].reshape(-1)
        saturation, tint = light[SATURATION], light[TINT_1 if plane == 1 else TINT_2]
        for i in range(expected.size):
            expected[i] = to_level(F(NEUTRAL) + saturation * colour[i] + tint * (lightness[i] + F(BLACK_OFFSET)))
