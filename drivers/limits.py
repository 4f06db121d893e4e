"""The largest picture that a source may hold."""

import os

from roomtrack.errors import RoomtrackError

MAX_PIXELS = 64_000_000
OPENCV_LIMIT = "CV_IO_MAX_IMAGE_PIXELS"


def limit_opencv() -> None:
    """Have OpenCV refuse a larger picture from its header. Call before cv2 loads. It binds the whole process."""
    os.environ.setdefault(f"OPEN{OPENCV_LIMIT}", str(MAX_PIXELS))


def check_picture_size(name: object, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise too_large(f"{name}: {width}×{height} pixels")


def too_large(what: object) -> RoomtrackError:
    return RoomtrackError(f"{what} is over the limit of {MAX_PIXELS // 10**6} megapixels")
