"""Put a camera's timestamps on the computer's clock."""

MAX_ERROR_S = 1.0
MAX_LEAD_S = 0.1
"""A stream starts with a burst of old frames, which must not put the later ones in the future."""
SLEW = 0.002
"""The share of the error mended each frame: enough to follow a drifting crystal, too little to pass on jitter."""


class FrameClock:
    """Keeps the device's spacing between frames, without its drift, jumps and restarts."""

    def __init__(self) -> None:
        self._offset_s: float | None = None

    def place(self, stamp_s: float | None, arrival_s: float) -> float:
        if stamp_s is None:
            return arrival_s
        offset_s = arrival_s - stamp_s
        if self._offset_s is None or not abs(offset_s - self._offset_s) < MAX_ERROR_S:
            self._offset_s = offset_s
        self._offset_s += SLEW * (offset_s - self._offset_s)
        self._offset_s = min(self._offset_s, offset_s + MAX_LEAD_S)
        return stamp_s + self._offset_s
