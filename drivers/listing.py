"""What is known of a camera before it is used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from roomtrack.drivers.live.connection import Connection


class Kind(StrEnum):
    """In the order in which they are tried."""

    FRAMEGRABBER = "framegrabber"
    WEBCAM = "webcam"
    GENICAM = "GenICam camera"


@dataclass(frozen=True, slots=True)
class Listing:
    kind: Kind
    name: str
    address: str
    """What to put in the config."""
    connect: Callable[[], Connection]
    details: list[str] = field(default_factory=list)
    problem: str | None = None
    """Why it cannot be used, with the remedy."""
    drawback: str | None = None
    """Why any other camera is a better choice."""
