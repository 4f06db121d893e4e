"""How long each pixel has been at rest."""

import numpy as np

from roomtrack.kernels.support.arrays import Bytes2, Bytes3
from roomtrack.kernels.support.compiler import kernel

TICK_S = 0.04
"""Stillness is counted in ticks of this length, up to 255."""
MOVING_TICKS = 8
"""A pixel with fewer ticks than this is moving."""


@kernel
def count_stillness(planes: Bytes3, anchor: Bytes3, tolerance: int, ticks: int, stillness: Bytes2) -> int:
    """Ticks since each pixel last strayed from its anchor, which then follows it. Unlike a difference between
    consecutive frames, this sees slow movement equally well at any frame rate. Gives how many strayed."""
    now_0, now_1, now_2 = planes[0].reshape(-1), planes[1].reshape(-1), planes[2].reshape(-1)
    then_0, then_1, then_2 = anchor[0].reshape(-1), anchor[1].reshape(-1), anchor[2].reshape(-1)
    still, limit, step = stillness.reshape(-1), np.uint8(min(tolerance, 255)), np.uint8(min(ticks, 255))
    strayed = np.int32(0)
    for i in range(still.size):
        a, b, c, p, q, r = now_0[i], now_1[i], now_2[i], then_0[i], then_1[i], then_2[i]
        light = np.uint8(max(a, p) - min(a, p))
        colour = max(np.uint8(max(b, q) - min(b, q)), np.uint8(max(c, r) - min(c, r)))
        moved = max(light, colour) > limit
        then_0[i], then_1[i], then_2[i] = a if moved else p, b if moved else q, c if moved else r
        older = np.uint8(min(still[i], np.uint8(255 - step)) + step)
        still[i] = np.uint8(0) if moved else older
        strayed = np.int32(strayed + moved)
    return int(strayed)


@kernel
def still_foreground(mask: Bytes2, stillness: Bytes2, held: Bytes2, out: Bytes2) -> None:
    """It is cut along the sides of what is `held`, so that a person is never judged together with their ghost."""
    covered, still, flat = mask.reshape(-1), stillness.reshape(-1), out.reshape(-1)
    for i in range(flat.size):
        flat[i] = covered[i] * (still[i] >= np.uint8(MOVING_TICKS - 1))
    columns = mask.shape[1]
    above, left, here, inner = (
        held.reshape(-1)[1:],
        held.reshape(-1)[columns:],
        held.reshape(-1)[columns + 1 :],
        flat[columns + 1 :],
    )
    for i in range(here.size):
        inner[i] *= (here[i] == above[i]) & (here[i] == left[i])
