"""Bring any picture to the working size."""

import cv2
import numpy as np

from roomtrack.drivers.frame import Image, Size


def reduce_image(image: Image, size: Size) -> Image:
    """`image`, BGR uint8, stretched to `size`. A picture already that size is returned as it is."""
    if image.shape[1::-1] == size:
        return image
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)
