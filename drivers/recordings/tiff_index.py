"""Find a TIFF file's pages by walking its directories.

tifffile takes longer to parse one directory than the tracker takes for a frame, so it is left only the decoding.
"""

import struct
from array import array
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

SUBFILE_TYPE, WIDTH, HEIGHT, BITS, DESCRIPTION, SAMPLE_FORMAT = 254, 256, 257, 258, 270, 339
STRIP_OFFSETS, STRIP_BYTES, TILE_OFFSETS, TILE_BYTES = 273, 279, 324, 325
LAYOUT_TAGS = (WIDTH, HEIGHT, 259, 262, 266, 277, 278, 284, 317, 320, 322, 323, 347, 530)
"""With BITS and SAMPLE_FORMAT, all that decoding depends on: compression, colours, strips, tiles and tables."""
REDUCED_OR_MASK = 0b101
NUMBER_CODES = {1: "B", 3: "H", 4: "I", 13: "I", 16: "Q", 18: "Q"}
MAX_TAGS = 4096
MAX_SEGMENTS = 1 << 20

Entry = tuple[int, int, int, bytes]
"""A tag's code, type, count, and value or the offset of it."""


class Directory(NamedTuple):
    offset: int
    tags: dict[int, Entry]
    next_offset: int


class PageIndex(NamedTuple):
    """Each array has one value for each page that is a frame."""

    directories: NDArray[np.int64]
    layouts: NDArray[np.int64]
    """The offset of a directory whose page is decoded in the same way."""
    pixels: NDArray[np.int64]
    """Where the page's data starts, or 0 if it is scattered."""
    second_directory: int
    """Where the first directory says that the next one is."""
    cut_off: bool


class DirectoryReader:
    """Raises ValueError or struct.error where the file is damaged."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = file.seek(0, 2)
        header = self.read(0, 8)
        self._order = "<" if header[:2] == b"II" else ">"
        big = 43 in header[2:4]
        self._count = struct.Struct(self._order + ("Q" if big else "H"))
        self._entry = struct.Struct(self._order + ("HHQ8s" if big else "HHI4s"))
        self._pointer = struct.Struct(self._order + ("Q" if big else "I"))
        self._first_at = 8 if big else 4

    def read(self, offset: int, length: int) -> bytes:
        if offset + length > self.size:
            raise ValueError("the file ends early")
        self._file.seek(offset)
        return self._file.read(length)

    def directory(self, offset: int) -> Directory:
        (count,) = self._count.unpack(self.read(offset, self._count.size))
        if not 0 < count <= MAX_TAGS:
            raise ValueError("a directory is damaged")
        length = count * self._entry.size
        data = self._file.read(length + self._pointer.size)
        tags = {entry[0]: entry for entry in self._entry.iter_unpack(data[:length])}
        return Directory(offset, tags, self._pointer.unpack_from(data, length)[0])

    def walk(self) -> Iterator[Directory]:
        (offset,) = self._pointer.unpack(self.read(self._first_at, self._pointer.size))
        seen = set()
        while offset:
            if offset in seen:
                raise ValueError("the directories form a loop")
            seen.add(offset)
            directory = self.directory(offset)
            yield directory
            offset = directory.next_offset

    def numbers(self, entry: Entry | None) -> tuple[int, ...]:
        if entry is None:
            return ()
        _, kind, count, value = entry
        if kind not in NUMBER_CODES or count > MAX_SEGMENTS:
            raise ValueError("a tag is damaged")
        form = f"{self._order}{count}{NUMBER_CODES[kind]}"
        return struct.unpack_from(form, self._value(value, struct.calcsize(form)))

    def description(self, directory: Directory) -> bytes:
        entry = directory.tags.get(DESCRIPTION)
        return self._value(entry[3], entry[2]).rstrip(b"\0") if entry else b""

    def segments(self, directory: Directory) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The offsets and lengths of a page's strips or tiles."""
        get = directory.tags.get
        return self.numbers(get(STRIP_OFFSETS) or get(TILE_OFFSETS)), self.numbers(get(STRIP_BYTES) or get(TILE_BYTES))

    def _value(self, field: bytes, length: int) -> bytes:
        return field[:length] if length <= len(field) else self.read(self._pointer.unpack(field)[0], length)


def index_pages(reader: DirectoryReader) -> PageIndex:
    """Every whole page, in order, up to any damage, and without thumbnails."""
    rows = array("q")
    cut_off, second, layout, layout_at, area = False, 0, None, 0, 0
    try:
        for directory in reader.walk():
            get = directory.tags.get
            second = second or directory.next_offset
            if any(kind & REDUCED_OR_MASK for kind in reader.numbers(get(SUBFILE_TYPE))):
                continue
            start = _data_start(reader, directory)
            latest = (*map(get, LAYOUT_TAGS), reader.numbers(get(BITS)), reader.numbers(get(SAMPLE_FORMAT)))
            if latest != layout:
                layout, layout_at = latest, directory.offset
                area = sum(reader.numbers(get(WIDTH))) * sum(reader.numbers(get(HEIGHT)))
            rows.extend((directory.offset, layout_at, start, min(area, 1 << 62)))
    except (ValueError, struct.error):
        cut_off = True
    table = np.array(rows, np.int64).reshape(-1, 4)
    directories, layouts, pixels, _ = table[~_are_thumbnails(table[:, 3])].T
    return PageIndex(directories, layouts, pixels, second, cut_off)


def _data_start(reader: DirectoryReader, directory: Directory) -> int:
    offsets, lengths = reader.segments(directory)
    if not offsets or len(offsets) != len(lengths):
        return 0
    end, in_one_piece = offsets[0], True
    for offset, length in zip(offsets, lengths, strict=True):
        in_one_piece &= offset == end and length > 0
        end = offset + length
        if end > reader.size:
            raise ValueError("the file ends early")
    return offsets[0] if in_one_piece else 0


def _are_thumbnails(areas: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Not every thumbnail is marked. A lone small page beside a larger one is one; a run is a change of size."""
    padded = np.pad(areas, 1, constant_values=-1)
    before, after = padded[:-2], padded[2:]
    lone: NDArray[np.bool_] = (areas != before) & (areas != after) & (areas < np.maximum(before, after))
    return lone
