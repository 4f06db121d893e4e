"""What a camera driver provides. `LiveSource` does the rest."""

from typing import NamedTuple

from roomtrack.drivers.frame import Image, Size
from roomtrack.errors import RoomtrackError

GRAB_WAIT_S = 0.1


class CameraError(RoomtrackError):
    """The camera cannot be used as things stand. At start-up this ends the run; later, it is retried."""


class CameraAbsent(CameraError):
    """The camera is not there, or has gone. It is always waited for."""


class BadFrame(Exception):
    """One frame was lost, for the reason given. The next may be good."""


class Retune(Exception):
    """The connection should be made afresh, though nothing has failed."""


class Capture(NamedTuple):
    image: Image
    stamp_s: float | None = None
    """By the device's clock, which may start anywhere."""
    sequence: int | None = None
    has_signal: bool = True


class Connection:
    """An open camera. It is made, read and closed on one thread."""

    description: str
    rate_hz: float = 25.0
    source_size: Size | None = None
    """Where that is not the picture's own size."""
    compressed: bool = False
    """A codec may repeat a still room exactly, which a sensor never does."""
    patience_s: float = 0.8
    """How long a gap between frames is not yet a stall."""

    def grab(self) -> Capture | None:
        """The next frame, or None if there is none within about GRAB_WAIT_S. Raises the errors above."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError
