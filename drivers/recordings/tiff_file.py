"""The pictures in one TIFF file."""

import logging
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader, FileIO
from pathlib import Path

import cv2
import numpy as np
import tifffile

from roomtrack.drivers.limits import check_picture_size
from roomtrack.drivers.recordings.levels import Picture, Samples
from roomtrack.drivers.recordings.recording import DamagedPicture
from roomtrack.drivers.recordings.tiff_colour import to_picture
from roomtrack.drivers.recordings.tiff_index import DirectoryReader, PageIndex, index_pages
from roomtrack.drivers.recordings.tiff_metadata import read_facts
from roomtrack.errors import RoomtrackError

# Damage is reported here, once and in plain words.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)

INDEX_BUFFER_BYTES = 1024
CHEAP_PAGE_BYTES = 1 << 18
PLAIN_RGB = ("YXS", 3, "uint8", tifffile.PHOTOMETRIC.RGB)


@contextmanager
def _as_damage() -> Iterator[None]:
    """tifffile and its codecs raise errors of every type on a damaged file."""
    try:
        yield
    except (RoomtrackError, DamagedPicture):
        raise
    except Exception as error:
        raise DamagedPicture(" ".join(str(error).split()) or type(error).__name__) from error


class TiffPictures:
    """Raises DamagedPicture if the file has no first picture."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as opened:
            self._file = opened.enter_context(BufferedReader(FileIO(path), INDEX_BUFFER_BYTES))
            with _as_damage():
                self._read_index()
            opened.pop_all()

    def picture(self, index: int) -> Picture:
        if len(self._channels) == 1:
            return self._page(self._channels[0][index])
        red, green, blue = (self._page(pages[index]) for pages in self._channels)
        with _as_damage():
            return (
                red._replace(samples=np.stack([blue.samples, green.samples, red.samples], -1))
                if red.samples.ndim == 2
                else red
            )

    def description(self, index: int) -> bytes:
        try:
            return self._reader.description(self._reader.directory(self._index.directories.item(index)))
        except (ValueError, struct.error) as error:
            raise DamagedPicture(str(error)) from error

    def close(self) -> None:
        self._file.close()

    def _read_index(self) -> None:
        self._reader = DirectoryReader(self._file)
        self._index = index_pages(self._reader)
        if not len(self._index.directories):
            raise DamagedPicture("it holds no whole picture")
        self._file.seek(0)
        # Without these flags, tifffile would parse every page of some makers' files on opening.
        self._tiff = tifffile.TiffFile(self._file, is_lsm=False, is_ndpi=False, is_scanimage=False)
        self._use_layout(self._index.layouts.item(0))
        facts = read_facts(self._layout.description, self._layout.shape)
        self._index = self._with_unlisted_pages(self._index, facts.page_count)
        page_count = len(self._index.directories)
        self._channels = facts.frame_pages(page_count)
        self.count = min(map(len, self._channels))
        self.rate_hz = facts.rate_hz
        self.cheap = self._is_raw and self._layout.nbytes <= CHEAP_PAGE_BYTES
        self.cut_off = self._index.cut_off or page_count < facts.page_count

    def _with_unlisted_pages(self, index: PageIndex, promised: int) -> PageIndex:
        """ImageJ and tifffile store all pixels in one block. The directories after it may be left out, or cut off."""
        first, start, length = index.directories.item(0), index.pixels.item(0), self._layout.nbytes
        if not self._is_raw or start < first:
            return index
        others = (index.second_directory, self._reader.size, *(tag.valueoffset for tag in self._layout.tags))
        count = (min(offset for offset in others if offset > start) - start) // length
        if promised > 1 or not index.cut_off:
            count = min(count, promised)
        if count <= len(index.directories):
            return index
        directories = np.broadcast_to(np.int64(first), count)
        return index._replace(directories=directories, layouts=directories, pixels=start + length * np.arange(count))

    def _use_layout(self, offset: int) -> None:
        page = self._tiff.pages.first
        if page.offset != offset:
            self._tiff.filehandle.seek(offset)
            page = tifffile.TiffPage(self._tiff, index=0)
        check_picture_size(self.path, page.imagewidth, page.imagelength)
        if page.dtype is None or not 0 < page.nbytes <= 32 * page.imagewidth * page.imagelength:
            raise DamagedPicture("its samples are of an unknown kind")
        if page.is_tiled:
            check_picture_size(self.path, page.tilewidth, page.tilelength * page.tiledepth)
        self._layout, self._is_raw = page, page.is_final and sum(page.databytecounts) >= page.nbytes
        self._stored_dtype = page.dtype.newbyteorder(self._tiff.byteorder)
        self._is_plain_rgb = (page.axes, page.shape[-1], page.dtype.name, page.photometric) == PLAIN_RGB

    def _page(self, number: int) -> Picture:
        if (layout := self._index.layouts.item(number)) != self._layout.offset:
            with _as_damage():
                self._use_layout(layout)
        start = self._index.pixels.item(number)
        if self._is_raw and start and self._is_plain_rgb:
            samples = self._read_raw(start)
            cv2.cvtColor(samples, cv2.COLOR_RGB2BGR, dst=samples)
            return Picture(samples)
        with _as_damage():
            return to_picture(self._read_raw(start) if self._is_raw and start else self._decode(number), self._layout)

    def _read_raw(self, start: int) -> Samples:
        samples = np.empty(self._layout.shape, self._stored_dtype)
        self._file.seek(start)
        if self._file.readinto(samples.data) != samples.nbytes:
            raise DamagedPicture("the file ends early")
        return samples.astype(self._layout.dtype, copy=False)

    def _decode(self, number: int) -> Samples:
        directory = self._reader.directory(self._index.directories.item(number))
        offsets, lengths = self._reader.segments(directory)
        if directory.offset == self._layout.offset:
            offsets, lengths = self._layout.dataoffsets, self._layout.databytecounts
        if not any(offsets) or not any(lengths):
            raise DamagedPicture("its pixels were never written")
        frame = tifffile.TiffFrame(
            self._tiff,
            number,
            offset=directory.offset,
            keyframe=self._layout,
            dataoffsets=offsets,
            databytecounts=lengths,
        )
        frame.jpegtables = self._layout.jpegtables
        return frame.asarray(maxworkers=1)
