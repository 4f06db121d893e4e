"""Turn what the user typed into a source."""

import os
import re
import sys
from functools import partial
from pathlib import Path

from roomtrack.config import Config
from roomtrack.config.home import expand_home
from roomtrack.drivers import stream
from roomtrack.drivers.desktop import DesktopConnection, ask_permission
from roomtrack.drivers.discovery import find_camera
from roomtrack.drivers.frame import Source
from roomtrack.drivers.genicam.camera import SCHEME, GenicamCamera, GenicamOptions
from roomtrack.drivers.live.source import LiveSource
from roomtrack.drivers.recordings.opening import open_recording
from roomtrack.drivers.v4l2.options import V4l2Options
from roomtrack.errors import RoomtrackError

ADDRESS = re.compile(r"://|^[^/\\:]{2,}:.*@")
"""A mistyped address is one too, so that its password is not printed as a missing file's name."""
EMPTY = "the source is empty: name a camera or a recording, or leave it out to find a camera"


def open(source: str | Path | None = None, config: Config | None = None) -> Source:
    """Open a camera, stream or recording; iterate over it for frames. With none here or in `config`, find a camera.

    A named camera that is absent is waited for: its frames say so in `signal`. Other faults are a RoomtrackError.
    """
    config = config or Config()
    if source == "":
        raise RoomtrackError(EMPTY)
    name = str(config.source or "" if source is None else source)
    if not name:
        return find_camera(*camera_options(config))
    if is_recording(name):
        return open_recorded(name, config)
    if is_address(name):
        return _open_address(name.strip(), config)
    return _open_number(int(name), config) if _is_number(name) else _open_v4l2(expand_home(name), config)


def open_recorded(name: str, config: Config) -> Source:
    """As `open`, for commands that must come to an end. A camera is refused without being touched."""
    if not is_recording(name):
        raise RoomtrackError("a camera is live, and this needs a recording: make one with `roomtrack run --record`")
    return open_recording(expand_home(name), config.camera.recording_rate_hz)


def is_address(name: str) -> bool:
    return bool(ADDRESS.search(name)) and not os.path.lexists(name)


def is_recording(name: str | None) -> bool:
    """Or else it is a camera, or asks for one to be found."""
    return bool(name and not (is_address(name) or _is_number(name) or _is_device(expand_home(name))))


def camera_options(config: Config) -> tuple[V4l2Options, GenicamOptions]:
    camera, picture = config.camera, config.picture
    least_size = max(picture.width, camera.min_width), picture.height
    return (
        V4l2Options(least_size, camera.input, camera.standard, camera.exposure_ms, camera.white_balance_k, camera.lock),
        GenicamOptions([expand_home(each) for each in camera.producers], camera.features),
    )


def _is_number(name: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,3}", name)) and not os.path.lexists(name)


def _is_device(path: Path) -> bool:
    """One that is unplugged is known by its place, and may have a name of the user's own, from a udev rule."""
    if sys.platform != "linux":
        return False
    if os.path.exists(path):  # noqa: PTH110 - Path's own raises where permission is denied
        return path.is_char_device()
    return path.parent == Path("/dev") or path.is_relative_to("/dev/v4l")


def _open_address(address: str, config: Config) -> Source:
    if address.lower().startswith(SCHEME):
        serial = address[len(SCHEME) :].rstrip("/")
        return LiveSource(SCHEME + serial, GenicamCamera(serial, camera_options(config)[1]).connect)
    if address.partition(":")[0].lower() in stream.SCHEMES and re.match(r"\w+://[^/]", address):
        return LiveSource(stream.public_address(address), partial(stream.StreamConnection, address))
    raise RoomtrackError(
        "the source's address must start with rtsp://, rtsps://, http://, https:// or genicam://, and name a camera"
    )


def _open_number(number: int, config: Config) -> Source:
    if sys.platform == "linux":
        return _open_v4l2(Path(f"/dev/video{number}"), config)
    ask_permission(number)
    return LiveSource(f"camera {number}", partial(DesktopConnection, number, camera_options(config)[0].least_size))


def _open_v4l2(path: Path, config: Config) -> Source:
    from roomtrack.drivers.v4l2.camera import V4l2Camera

    return LiveSource(str(path), V4l2Camera(path, camera_options(config)[0]).connect)
