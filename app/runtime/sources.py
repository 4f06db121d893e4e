"""Turn what the user typed into a source."""

from pathlib import Path

from roomtrack.config import Config
from roomtrack.drivers.frame import Source
from roomtrack.drivers.recordings.opening import open_recording
from roomtrack.errors import RoomtrackError


def open(source: str | Path | None = None, config: Config | None = None) -> Source:
    """Open a recording. Iterate over it for frames."""
    config = config or Config()
    source = source or config.source
    if source is None:
        raise RoomtrackError("no camera found")
    return open_recording(Path(source).expanduser(), config.camera.recording_rate_hz)
