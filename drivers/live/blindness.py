"""Notice a camera that sends frames but sees nothing."""

import numpy as np

from roomtrack.drivers.frame import Image
from roomtrack.drivers.live.connection import Capture

FLAT_LEVELS = 1
FROZEN_S = 1.0
"""Drivers repeat the odd frame to keep their rate."""
SAMPLED_ROWS = 36
BORDER = 16
"""This fraction of each side is left out, since analogue pictures have black edges."""


class BlindnessWatch:
    def __init__(self, compressed: bool) -> None:
        self._compressed = compressed
        self._last_rows = b""
        self._changed_s = 0.0

    def cause(self, capture: Capture, time: float) -> str | None:
        """Why the picture cannot be trusted, or None if it can."""
        image = capture.image
        rows = image[:: max(1, len(image) // SAMPLED_ROWS)].tobytes()
        if rows != self._last_rows:
            self._last_rows, self._changed_s = rows, time
        if not capture.has_signal:
            return "the driver reports no signal: check the camera's power and cable"
        if _is_flat(image):
            return "the picture is one flat colour: check the camera's power, cable and lens cap"
        if not self._compressed and time - self._changed_s >= FROZEN_S:
            return "the picture is frozen"
        return None


def _is_flat(image: Image) -> bool:
    rows, columns = image.shape[:2]
    inner = image[rows // BORDER : rows - rows // BORDER, columns // BORDER : columns - columns // BORDER]
    # One row settles it for nearly every picture.
    return all(
        np.ptp(part[..., channel]) <= FLAT_LEVELS for part in (inner[len(inner) // 2], inner) for channel in range(3)
    )
