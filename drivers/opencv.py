"""What every user of OpenCV's video reader and writer needs."""

import os
from pathlib import Path
from typing import cast

import cv2

MAX_RATE_HZ = 999
"""A container that knows no rate gives its clock's, 1,000 or 90,000."""


def silence_opencv() -> None:
    """OpenCV's and FFmpeg's messages repeat ours, and may quote an address with its password."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if "OPENCV_LOG_LEVEL" not in os.environ:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def ffmpeg_name(path: Path) -> str:
    """Absolute, so that it is not taken for an address, and really bytes: OpenCV crashes on text that is not UTF-8."""
    return cast(str, os.fsencode(path.absolute()))


def codec_of(capture: cv2.VideoCapture) -> bytes:
    return (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")


def rate_of(capture: cv2.VideoCapture) -> float | None:
    rate_hz = capture.get(cv2.CAP_PROP_FPS)
    return rate_hz if 0 < rate_hz <= MAX_RATE_HZ else None
