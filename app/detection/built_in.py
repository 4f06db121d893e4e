"""The built-in network, which sees the frame and its difference from the background. MODEL_CARD.md describes it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from roomtrack.detection.crops import Crop
from roomtrack.detection.detections import LEAST_SCORE, MOST_DETECTIONS, Detections
from roomtrack.detection.session import open_session
from roomtrack.kernels.pixels import decoding, encoding, resampling
from roomtrack.kernels.support.arrays import Bytes3
from roomtrack.kernels.support.compiler import prepare
from roomtrack.kernels.support.rectangles import share_inside

WEIGHTS = Path(__file__).with_name("person.onnx")
MOST_PEAKS = 256
IN_CROP = 0.9
"""What has this share inside a crop is seen better there than in the whole picture."""


class BuiltIn:
    def __init__(self) -> None:
        prepare(decoding, encoding, resampling)
        self._session, self._mirrored = open_session(WEIGHTS), True

    def detect(self, planes: Bytes3, background: Bytes3, crops: Sequence[Crop], whole: Crop | None) -> Detections:
        """Both pictures are Y, Cb and Cr at the working size, which the boxes are in too."""
        # Every other look is at the mirror image. Its mistakes differ, so the tracker averages two opinions for free.
        self._mirrored = not self._mirrored
        parts = [self._find(planes, background, crop) for crop in crops]
        if whole:
            found = self._find(planes, background, whole)
            inside = [
                any(share_inside(edges, crop.edges) > IN_CROP for crop in crops) for edges in found[:, :4].tolist()
            ]
            parts.append(found[np.logical_not(inside)])
        found = np.concatenate(parts)
        return found[: decoding.suppress_repeats(found, MOST_DETECTIONS)]

    def _find(self, planes: Bytes3, background: Bytes3, crop: Crop) -> Detections:
        (width, height), mirrored = crop.size, self._mirrored
        patches = np.empty((1, height // encoding.PATCH_PX, width // encoding.PATCH_PX, encoding.CHANNELS), np.uint8)
        encoding.encode_patches(
            crop.cut(planes, mirrored=mirrored), crop.cut(background, mirrored=mirrored), patches[0]
        )
        (outputs,) = self._session.run(["outputs"], {"patches": patches})
        found = np.empty((MOST_PEAKS, decoding.DETECTION_FIELDS))
        found = found[: decoding.find_peaks(outputs[0], LEAST_SCORE, found)]
        across, down = (crop.right - crop.left) / width, (crop.bottom - crop.top) / height
        decoding.move_detections(
            found, crop.right if mirrored else crop.left, crop.top, -across if mirrored else across, down
        )
        return found
