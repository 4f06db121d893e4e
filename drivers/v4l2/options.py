"""What a user may ask of a V4L2 camera. This module loads on any system."""

from typing import NamedTuple

from roomtrack.drivers.frame import Size


class V4l2Options(NamedTuple):
    least_size: Size = (192, 144)
    input: int | str | None = None
    """None finds the one with a signal."""
    standard: str | None = None
    """None detects it."""
    exposure_ms: float | None = None
    white_balance_k: int | None = None
    lock: bool = False
