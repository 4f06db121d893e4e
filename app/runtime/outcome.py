"""How a camera's run ended."""

from dataclasses import dataclass
from typing import Self

from roomtrack.model import RoomState
from roomtrack.outputs.health import Health
from roomtrack.runtime.camera import Camera


@dataclass(frozen=True, slots=True)
class Outcome:
    name: str
    health: Health
    elapsed_s: float = 0.0
    live: bool = False
    room: RoomState | None = None
    error: str | None = None

    @classmethod
    def of(cls, camera: Camera) -> Self:
        room = camera.latest.result.room if camera.latest else None
        return cls(camera.name, camera.health, camera.elapsed_s, camera.feed.source.live, room, camera.error)
