"""Keep OpenCV and its FFmpeg off standard error."""

import os

import cv2


def silence_opencv() -> None:
    """Their messages repeat ours, and may quote an address with its password. Their variables still work."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    if "OPENCV_LOG_LEVEL" not in os.environ:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
