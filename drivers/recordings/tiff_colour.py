"""Turn a TIFF page's samples, in whatever colour model, into grey or BGR."""

import cv2
import numpy as np
from tifffile import PHOTOMETRIC, TiffPage

from roomtrack.drivers.recordings.levels import Picture, Samples
from roomtrack.drivers.recordings.recording import DamagedPicture

JPEG_COMPRESSIONS = (6, 7, 33007, 34892)
OPENCV_DTYPES = (np.uint8, np.uint16, np.float32)


def to_picture(decoded: Samples, page: TiffPage) -> Picture:
    """`decoded` is the page's data in any shape, and may be overwritten."""
    planes, _, rows, columns, interleaved = page.shaped
    samples = decoded.reshape(page.shaped)[:, 0]
    samples = samples[0] if planes == 1 else np.moveaxis(samples.reshape(planes, rows, columns), 0, -1)
    if samples.dtype == np.bool_:
        samples = samples.astype(np.uint8)
    elif samples.dtype.kind not in "uif":
        raise DamagedPicture(f"samples of type {samples.dtype} are not supported")
    bits = page.bitspersample
    white = 2**bits - 1 if isinstance(bits, int) and bits % 8 else None
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        return Picture(_look_up(samples[..., 0], page.colormap))
    if planes * interleaved < 3:
        return Picture(np.ascontiguousarray(samples[..., 0]), white, page.photometric == PHOTOMETRIC.MINISWHITE)
    return Picture(_to_bgr(samples, page), white)


def _look_up(indices: Samples, colormap: Samples) -> Samples:
    # The standard asks for 16-bit entries, but some writers store 8.
    palette = (colormap >> 8 if colormap.max() > 255 else colormap).astype(np.uint8)
    colours: Samples = np.ascontiguousarray(palette[::-1].T).take(indices, axis=0, mode="clip")
    return colours


def _to_bgr(samples: Samples, page: TiffPage) -> Samples:
    model = page.photometric
    if model == PHOTOMETRIC.YCBCR and page.compression not in JPEG_COMPRESSIONS:
        return cv2.cvtColor(np.ascontiguousarray(samples[..., [0, 2, 1]]), cv2.COLOR_YCrCb2BGR)
    if model == PHOTOMETRIC.SEPARATED and samples.dtype.kind == "u" and samples.shape[2] >= 4:
        light = ~samples
        return (light[..., 2::-1] * (light[..., 3:4] / np.iinfo(samples.dtype).max)).astype(samples.dtype, order="C")
    if model not in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR, PHOTOMETRIC.MINISBLACK):
        raise DamagedPicture(f"the colour model {getattr(model, 'name', model)} is not supported")
    if samples.dtype in OPENCV_DTYPES and samples.shape[2] <= 4:
        return cv2.cvtColor(samples, cv2.COLOR_RGB2BGR)
    return np.ascontiguousarray(samples[..., 2::-1])
