"""Masks from a TIFF stack or a folder of pictures, streamed."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np
import tifffile

from roomtrack.drivers.frame import Image
from roomtrack.drivers.recordings.opening import open_recording
from roomtrack.drivers.recordings.tiff import TiffStack
from roomtrack.errors import RoomtrackError
from roomtrack.evaluation.masks import MaskScores, MaskTally


def read_masks(path: Path) -> Iterator[Image]:
    with open_recording(path) as recording:
        inverted = isinstance(recording, TiffStack) and _shows_zero_as_white(recording.files[0])
        for frame in recording:
            mask = np.asarray(cv2.cvtColor(frame.image, cv2.COLOR_BGR2GRAY), np.uint8)
            yield ~mask if inverted else mask


def _shows_zero_as_white(path: Path) -> bool:
    """Binary masks are often saved so. It is their stored values that count, not how they look."""
    with tifffile.TiffFile(path) as file:
        return file.pages.first.photometric == tifffile.PHOTOMETRIC.MINISWHITE


def score_mask_files(truth_path: Path, found_path: Path) -> MaskScores:
    tally = MaskTally()
    for done, (truth, found) in enumerate(zip_longest(read_masks(truth_path), read_masks(found_path))):
        if truth is None or found is None:
            shorter, longer = (truth_path, found_path) if truth is None else (found_path, truth_path)
            raise RoomtrackError(f"{shorter} has {done} masks, but {longer} has more. Both need one for every frame.")
        tally.add(truth, found)
    return tally.scores()
