"""--events: one JSON object a line."""

import json
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path

from roomtrack.config import Config
from roomtrack.drivers.frame import Frame
from roomtrack.model import Event, Result
from roomtrack.outputs.line_file import LineFile

_FIELDS = tuple(field.name for field in fields(Event))


def event_json(event: Event, with_utc: bool) -> str:
    """The fields that apply, with times to the millisecond. `with_utc` adds the time of day, as it is now."""
    values = ((name, getattr(event, name)) for name in _FIELDS)
    record = {
        name: round(value, 3) if isinstance(value, float) else value for name, value in values if value is not None
    }
    if with_utc:
        record["utc"] = datetime.now(UTC).isoformat(timespec="milliseconds")
    return json.dumps(record)


class EventsOutput:
    """A `live` camera's events carry the time of day, and follow those of earlier runs, which cannot be made again.

    A replay's file is the same every time.
    """

    def __init__(self, path: Path, live: bool = False) -> None:
        self._file = LineFile(path, append=live)
        self._live = live

    def write(self, frame: Frame, result: Result) -> None:
        self._file.write([event_json(event, self._live) + "\n" for event in result.events])

    def reconfigure(self, config: Config) -> None:
        pass

    def close(self) -> None:
        self._file.close()
