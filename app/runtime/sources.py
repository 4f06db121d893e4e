"""Turn what the user typed into a source."""

import os
import re
import sys
from functools import partial
from pathlib import Path

from roomtrack.config import Config
from roomtrack.drivers import stream
from roomtrack.drivers.desktop import DesktopConnection, ask_permission
from roomtrack.drivers.discovery import find_camera
from roomtrack.drivers.frame import Source
from roomtrack.drivers.genicam.camera import SCHEME, GenicamCamera, GenicamOptions
from roomtrack.drivers.live.source import LiveSource
from roomtrack.drivers.recordings.opening import open_recording
from roomtrack.drivers.v4l2.options import V4l2Options
from roomtrack.errors import RoomtrackError

ADDRESS = re.compile(r"([a-z][a-z0-9+.-]+):(//|/?.*@)", re.IGNORECASE)
"""A mistyped address is one too, so that its password is not printed as a missing file's name."""


def open(source: str | Path | None = None, config: Config | None = None) -> Source:
    """Open a camera, stream or recording; iterate over it for frames. With none here or in `config`, find a camera.

    A named camera that is absent is waited for: its frames say so in `signal`. Other faults are a RoomtrackError.
    """
    config = config or Config()
    name = str(config.source or "" if source is None else source)
    if not name:
        return find_camera(*camera_options(config))
    if address := ADDRESS.match(name.strip()):
        return _open_address(name.strip(), address[1].lower(), config)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises on a file named ~name
    if re.fullmatch("[0-9]{1,3}", name) and not os.path.lexists(path):
        return _open_number(int(name), config)
    if sys.platform == "linux" and _is_device(path):
        return _open_v4l2(path, config)
    return open_recording(path, config.camera.recording_rate_hz)


def camera_options(config: Config) -> tuple[V4l2Options, GenicamOptions]:
    camera, picture = config.camera, config.picture
    least_size = max(picture.width, camera.min_width), picture.height
    return (
        V4l2Options(least_size, camera.input, camera.standard, camera.exposure_ms, camera.white_balance_k, camera.lock),
        GenicamOptions([Path(each).expanduser() for each in camera.producers], camera.features),
    )


def _is_device(path: Path) -> bool:
    """One that is unplugged is known by its place, and may have a name of the user's own, from a udev rule."""
    if os.path.exists(path):  # noqa: PTH110 - Path's own raises where permission is denied
        return path.is_char_device()
    return path.parent == Path("/dev") or path.is_relative_to("/dev/v4l")


def _open_address(address: str, scheme: str, config: Config) -> Source:
    if address.lower().startswith(SCHEME):
        serial = address[len(SCHEME) :].rstrip("/")
        return LiveSource(SCHEME + serial, GenicamCamera(serial, camera_options(config)[1]).connect)
    if scheme in stream.SCHEMES and re.match(r"\w+://[^/]", address):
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
