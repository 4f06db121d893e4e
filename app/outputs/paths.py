"""Which files a run will write, and whether it may. Nothing here changes a file that exists."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from roomtrack.config.home import expand_home
from roomtrack.drivers.tiff_writer import part_path
from roomtrack.errors import RoomtrackError
from roomtrack.outputs.line_file import STANDARD_OUTPUT
from roomtrack.outputs.sequence_info import info_path

OutputPaths = Mapping[str, Path]
"""By option: tracks, masks, video, record or events."""

NAME = "{name}"
TEXT_OPTIONS = ("tracks", "events")
VIDEO_CODECS = {".mp4": "mp4v", ".mkv": "mp4v", ".mov": "mp4v", ".avi": "MJPG"}


def paths_for_camera(paths: OutputPaths, name: str, many: bool) -> OutputPaths:
    """Put the camera's name in place of {name}. Of `many` cameras, each gets its own files even without that."""
    safe_name = re.sub(r"[^\w-]", "_", name)
    named = {}
    for option, path in paths.items():
        if many and NAME not in str(path) and not is_stream(path):
            path = path.parent / f"{path.stem}-{NAME}{path.suffix}"
        named[option] = expand_home(str(path).replace(NAME, safe_name))
    return named


def check_outputs(cameras: Iterable[OutputPaths], inputs: Iterable[Path]) -> None:
    """Refuse an output that cannot be written, or that is one of the `inputs` or another output."""
    writers: dict[object, str] = {}
    for option, path in (output for paths in cameras for output in paths.items()):
        _check_kind(option, path)
        _check_writable(path)
        other = writers.get(_identity(path))
        # Events name their camera, so cameras can share a pipe.
        if other and not (other == option == "events" and is_stream(path)) and path != Path(os.devnull):
            whose = "another camera" if other == option else f"--{other}"
            raise RoomtrackError(f"--{option} and {whose} would both write {path}: give each its own file")
        writers[_identity(path)] = option
        if option == "tracks" and not is_stream(path):
            writers[_identity(info_path(path))] = option
    for path in inputs if writers else ():
        if writer := writers.get(_identity(path)):
            raise RoomtrackError(f"--{writer} would overwrite {path}, which this run reads")


@contextmanager
def claimed(paths: OutputPaths) -> Iterator[None]:
    """Keep other runs off these files. One that was made here, and is still empty after an error, is removed."""
    made = []
    with ExitStack() as locks:
        try:
            # A recording needs no lock, since it is never opened over an existing file.
            for path in (path for option, path in paths.items() if option != "record" and not is_stream(path)):
                made += [] if os.path.lexists(path) else [path]
                locks.callback(os.close, _lock(path))
            yield
        except BaseException:
            for path in made:
                with suppress(OSError):
                    if not path.stat().st_size:
                        path.unlink()
            raise


def _lock(path: Path) -> int:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise RoomtrackError(f"cannot write {path}: {error.strerror}") from error
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise RoomtrackError(f"cannot write {path}: another run is writing it") from None
        except OSError:
            pass  # Some network file systems have no locks.
    return descriptor


def _check_kind(option: str, path: Path) -> None:
    if option not in TEXT_OPTIONS and is_stream(path):
        raise RoomtrackError(f"--{option} needs an ordinary file, which {path} is not")
    if option == "video" and path.suffix.lower() not in VIDEO_CODECS:
        raise RoomtrackError(f"--video {path}: the name must end in one of {', '.join(VIDEO_CODECS)}")
    if option == "record" and (os.path.lexists(path) or os.path.lexists(part_path(path, 2))):
        raise RoomtrackError(f"--record {path}: a recording never replaces an earlier file, so choose another name")


def _check_writable(path: Path) -> None:
    if path == STANDARD_OUTPUT:
        return
    if os.path.isdir(path):  # noqa: PTH112 (Path's own raises where it may not look)
        raise RoomtrackError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise RoomtrackError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if os.path.lexists(path) else path.parent, os.W_OK):
        raise RoomtrackError(f"cannot write {path}: permission denied")


def is_stream(path: Path) -> bool:
    with suppress(OSError):
        return path == STANDARD_OUTPUT or path.is_fifo() or path.is_char_device()
    return False


def _identity(path: Path) -> object:
    """The same for two names of one file, whether through links or letter case."""
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino
