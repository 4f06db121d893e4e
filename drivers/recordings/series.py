"""Which files of a folder or glob are the frames, and in what order."""

import fnmatch
import glob
import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from roomtrack.errors import RoomtrackError

log = logging.getLogger(__name__)

TIFF_SUFFIXES = {".tif", ".tiff", ".btf", ".tf8"}
PICTURE_SUFFIXES = TIFF_SUFFIXES | {".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".pnm", ".webp", ".jp2"}
NUMBER = re.compile(r"([0-9]+)")


def frames_in_folder(folder: Path) -> list[Path]:
    """The folder's longest numbered series, so that a stray background.png does not play. With none, every picture."""
    pictures = _pictures_in_order(folder.iterdir())
    if not pictures:
        raise RoomtrackError(f"{folder} holds no pictures (TIFF, PNG, JPEG, BMP, PNM or WebP)")
    series = defaultdict(list)
    for path in pictures:
        series[_series_pattern(path)].append(path)
    longest, *others = sorted(series, key=lambda pattern: -len(series[pattern]))
    if len(series[longest]) == 1 or not others:
        return pictures
    if len(series[others[0]]) > max(1, len(series[longest]) // 2):
        raise RoomtrackError(
            f"{folder} holds both {longest} and {others[0]}: name one, in quotes, such as '{folder / longest}'"
        )
    log.info("%s: playing %s and leaving out %d other pictures", folder, longest, len(pictures) - len(series[longest]))
    return series[longest]


def frames_matching(pattern: Path) -> list[Path]:
    """The pictures that a glob matches. Letter case does not matter in the file's name."""
    parent = pattern.parent
    folders = [parent] if parent.is_dir() else map(Path, glob.glob(str(parent), recursive=True))  # noqa: PTH207
    matches = re.compile(fnmatch.translate(pattern.name), re.IGNORECASE).match
    pictures = _pictures_in_order(
        path for folder in folders if folder.is_dir() for path in folder.iterdir() if matches(path.name)
    )
    if not pictures:
        raise RoomtrackError(f"no pictures match {pattern}")
    return pictures


def _pictures_in_order(paths: Iterable[Path]) -> list[Path]:
    pictures = (path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith("."))
    return sorted(filter(Path.is_file, pictures), key=_numeric_order)


def _numeric_order(path: Path) -> list[tuple[str, int]]:
    # A part of a recording, walk.002.tif, must follow walk.tif, so the suffix is left out.
    pieces = NUMBER.split(str(path.with_suffix("")).lower())
    return list(zip(pieces[::2], [*map(int, pieces[1::2]), -1], strict=True))


def _series_pattern(path: Path) -> str:
    suffix = path.suffix.lower().replace(".tiff", ".tif").replace(".jpeg", ".jpg")
    return NUMBER.sub("*", re.sub(r"(?<=.)\.[0-9]{3}$", "", path.stem.lower())) + suffix
