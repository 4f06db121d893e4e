"""Turn any picture upright, and bring it to the working size."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from roomtrack.drivers.frame import Frame, Image, Size

TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
LARGE_AREAS = 50
"""Above this many working areas, samples are not interpolated. A codec leaves little fine noise to average away."""


def reduce_frame(frame: Frame, size: Size) -> Image:
    """The picture that is tracked. A decoder's own is used where there is one, so every user gets the same pixels."""
    if frame.reduced is not None and frame.reduced.shape[1::-1] == size:
        return frame.reduced
    return reduce_image(frame.image, size)


def reduce_image(image: Image, size: Size) -> Image:
    """`image`, BGR uint8, stretched to `size`. A picture already that size is returned as it is.

    OpenCV averages areas quickly only when halving, and its linear resize skips no pixel down to half size. So this
    halves, resizes to twice `size`, and halves again: every pixel counts, in a fifth of the time of one averaging.
    """
    if image.shape[1::-1] == size:
        return image
    width, height = size
    picture: MatLike = image
    while picture.shape[1] > 4 * width or picture.shape[0] > 4 * height:
        scale_x = 0.5 if picture.shape[1] >= 2 * width else 1
        scale_y = 0.5 if picture.shape[0] >= 2 * height else 1
        picture = cv2.resize(picture, None, fx=scale_x, fy=scale_y, interpolation=cv2.INTER_AREA)
    if picture.shape[1::-1] != (2 * width, 2 * height):
        picture = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def reduce_planes(planes: Sequence[Image], size: Size, to_bgr: NDArray[np.float32]) -> Image:
    """Video's planes, luma first, as BGR at `size`. Only the reduced picture is converted, by a `bgr_matrix`.

    Each pixel is from four samples of luma and one of chroma, the proportion in which video carries them.
    """
    (width, height), (luma, *chroma) = size, planes
    # The plain INTER_NEAREST samples off centre.
    method = cv2.INTER_NEAREST_EXACT if luma.size > LARGE_AREAS * width * height else cv2.INTER_LINEAR
    doubled = cv2.resize(luma, (2 * width, 2 * height), interpolation=method)
    reduced = [cv2.resize(doubled, size, interpolation=cv2.INTER_AREA)]
    reduced += [cv2.resize(plane, size, interpolation=method) for plane in chroma]
    return np.asarray(cv2.transform(cv2.merge(reduced), to_bgr), np.uint8)


@cache
def bgr_matrix(red: float, blue: float, full_range: bool) -> NDArray[np.float32]:
    """From Y, Cb, Cr and 1 to BGR, for a standard whose luma has these shares of `red` and `blue`."""
    from_bgr = np.array([[blue, 1 - red - blue, red]] * 3)
    from_bgr[1] = ((1, 0, 0) - from_bgr[1]) / (2 - 2 * blue)
    from_bgr[2] = ((0, 0, 1) - from_bgr[2]) / (2 - 2 * red)
    black, spans = (0, (255, 255, 255)) if full_range else (16, (219, 224, 224))
    gains = np.linalg.inv(from_bgr) * 255 / spans
    return np.column_stack([gains, -gains @ (black, 128, 128)]).astype(np.float32)


def turned(frame: Frame, degrees: int) -> Frame:
    """`degrees` is 0, 90, 180 or 270, clockwise."""
    if not degrees:
        return frame
    return replace(
        frame,
        image=_turned_image(frame.image, degrees),
        source_size=turned_size(frame.source_size, degrees),
        reduced=None if frame.reduced is None else _turned_image(frame.reduced, degrees),
    )


def turned_size(size: Size | None, degrees: int) -> Size | None:
    return (size[1], size[0]) if size and degrees % 180 else size


def _turned_image(image: Image, degrees: int) -> Image:
    return np.asarray(cv2.rotate(image, TURNS[degrees]), np.uint8)
