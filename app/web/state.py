"""The room as it is now, and what happens in it, as JSON."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from roomtrack.drivers.frame import Signal
from roomtrack.model import Event, RoomState
from roomtrack.outputs.events import event_json
from roomtrack.outputs.topics import people_json
from roomtrack.runtime.camera import Camera
from roomtrack.runtime.playback import Playback
from roomtrack.view.status import sees

MOST_VIEWERS = 20
MOST_UNSENT_EVENTS = 1000
RECENT_EVENTS = 50
HEARTBEAT_S = 15.0


def camera_state(camera: Camera) -> dict[str, Any]:
    """docs/home-assistant.md lists the fields. What is not known is None, never 0."""
    result, health = camera.latest.result if camera.latest else None, camera.health
    room = result.room if result else RoomState()
    room = room if sees(camera) else room.unknown()
    return {
        "name": camera.name,
        "signal": _signal(camera),
        "count": room.count,
        "occupied": room.occupied,
        "people": json.loads(people_json(result)) if result and room.count is not None else None,
        "zones": {name: {"count": room.zones[name], "occupied": each} for name, each in room.zones_occupied.items()},
        "lines": {name: {"in": inward, "out": outward} for name, (inward, outward) in room.lines.items()},
        "time": round(result.time, 3) if result else None,
        "frames": health.frames,
        "dropped": health.dropped + health.missed,
        "privacy": camera.config.window.privacy,
        "playback": _playback_state(camera.playback) if camera.playback else None,
        "error": camera.error,
    }


def _signal(camera: Camera) -> str:
    if not camera.running:
        return "stopped"
    if not camera.latest:
        return "starting"
    return Signal.STALLED if camera.stale else camera.latest.result.signal


def _playback_state(playback: Playback) -> dict[str, Any]:
    return {
        "paused": playback.paused,
        "seeking": playback.seeking,
        "position": max(0, playback.target),
        "length": playback.source.frame_count,
        "rate_hz": playback.source.rate_hz,
    }


class EventStream:
    """Server-sent events from every camera. A reader who falls far behind is dropped, and may connect again."""

    def __init__(self, cameras: Sequence[Camera]) -> None:
        self._recent: deque[str] = deque(maxlen=RECENT_EVENTS)
        self._readers: dict[asyncio.Queue[str], asyncio.AbstractEventLoop] = {}
        for camera in cameras:
            camera.on_events = partial(self._publish, camera.feed.source.live)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if len(self._readers) >= MOST_VIEWERS:
            raise HTTPException(503, f"There are already {MOST_VIEWERS} viewers, which is the limit.")
        unsent: asyncio.Queue[str] = asyncio.Queue(MOST_UNSENT_EVENTS)
        first = list(self._recent) if b"recent" in scope["query_string"] else []
        self._readers[unsent] = asyncio.get_running_loop()

        async def messages() -> AsyncIterator[str]:
            yield "".join([": roomtrack\n\n", *first])
            while not unsent.full():
                try:
                    yield await asyncio.wait_for(unsent.get(), HEARTBEAT_S)
                except TimeoutError:
                    yield ":\n\n"  # Proxies close a silent connection.

        try:
            response = StreamingResponse(messages(), 200, {"X-Accel-Buffering": "no"}, "text/event-stream")
            await response(scope, receive, send)
        finally:
            del self._readers[unsent]

    def _publish(self, live: bool, events: Sequence[Event]) -> None:
        messages = [f"data: {event_json(event, 0.0 if live else None)}\n\n" for event in events]
        self._recent.extend(messages)
        for unsent, loop in self._readers.copy().items():
            with suppress(RuntimeError):  # The server has just closed its loop.
                loop.call_soon_threadsafe(_offer, unsent, messages)


def _offer(unsent: asyncio.Queue[str], messages: Sequence[str]) -> None:
    with suppress(asyncio.QueueFull):
        for message in messages:
            unsent.put_nowait(message)
