"""Turn a V4L2 buffer into BGR."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from roomtrack.drivers.frame import Image
from roomtrack.drivers.live.connection import BadFrame
from roomtrack.drivers.v4l2 import abi


class Packed(NamedTuple):
    pixel_bytes: int
    conversion: int | None
    channels: slice = slice(None)


PACKED = {
    "YUYV": Packed(2, cv2.COLOR_YUV2BGR_YUYV),
    "UYVY": Packed(2, cv2.COLOR_YUV2BGR_UYVY),
    "YVYU": Packed(2, cv2.COLOR_YUV2BGR_YVYU),
    "BGR3": Packed(3, None),
    "RGB3": Packed(3, cv2.COLOR_RGB2BGR),
    **dict.fromkeys(("BGR4", "XR24", "AR24"), Packed(4, cv2.COLOR_BGRA2BGR)),
    **dict.fromkeys(("RGB4", "BX24", "BA24"), Packed(4, cv2.COLOR_RGB2BGR, slice(1, 4))),
    "RGBP": Packed(2, cv2.COLOR_BGR5652BGR),
    "RGBO": Packed(2, cv2.COLOR_BGR5552BGR),
}
BAYER = {
    "BA81": Packed(1, cv2.COLOR_BayerBGGR2BGR),
    "GBRG": Packed(1, cv2.COLOR_BayerGBRG2BGR),
    "GRBG": Packed(1, cv2.COLOR_BayerGRBG2BGR),
    "RGGB": Packed(1, cv2.COLOR_BayerRGGB2BGR),
}
GREY = {"GREY": Packed(1, cv2.COLOR_GRAY2BGR), "Y16 ": Packed(2, cv2.COLOR_GRAY2BGR, slice(1, 2))}
PLANAR = {
    "NV12": cv2.COLOR_YUV2BGR_NV12,
    "NV21": cv2.COLOR_YUV2BGR_NV21,
    "YU12": cv2.COLOR_YUV2BGR_I420,
    "YV12": cv2.COLOR_YUV2BGR_YV12,
}
COMPRESSED = ("MJPG", "JPEG")
PREFERENCE = (*PACKED, *PLANAR, *COMPRESSED, *BAYER, *GREY)
"""Every format that can be read, best first."""

END_OF_JPEG = b"\xff\xd9"
BY_ROW = PACKED | BAYER | GREY
INTERLACED = (abi.FIELD_INTERLACED, abi.FIELD_INTERLACED_TB, abi.FIELD_INTERLACED_BT)
SEQUENTIAL = (abi.FIELD_SEQ_TB, abi.FIELD_SEQ_BT)


def fourcc_name(code: int) -> str:
    return code.to_bytes(4, "little").decode("ascii", "replace")


def fourcc_code(name: str) -> int:
    return int.from_bytes(name.encode("ascii"), "little")


class Layout(NamedTuple):
    fourcc: str
    width: int
    height: int
    stride: int
    field: int = abi.FIELD_NONE

    def to_bgr(self, data: Image) -> Image:
        """A new picture from the flat `data`. Of two fields it keeps one, since motion combs them."""
        rows = slice(None)
        if self.field in INTERLACED:
            rows = slice(None, None, 2)
        elif self.field in SEQUENTIAL:
            rows = slice(self.height // 2)
        if self.fourcc in BY_ROW:
            return np.asarray(self._convert_rows(data, rows), np.uint8)
        whole = _decode_jpeg(data) if self.fourcc in COMPRESSED else self._convert_planes(data)
        return np.ascontiguousarray(whole[rows], np.uint8)

    def _lines(self, data: Image, count: int, pixel_bytes: int) -> Image:
        length = self.width * pixel_bytes
        stride = max(self.stride, length)
        if len(data) < count * stride:
            raise BadFrame("frames arrive cut short: the USB bus may be overloaded")
        return data[: count * stride].reshape(count, stride)[:, :length]

    def _convert_rows(self, data: Image, rows: slice) -> MatLike:
        pixel_bytes, conversion, channels = BY_ROW[self.fourcc]
        pixels = self._lines(data, self.height, pixel_bytes)[rows].reshape(-1, self.width, pixel_bytes)[..., channels]
        return pixels.copy() if conversion is None else cv2.cvtColor(pixels, conversion)

    def _convert_planes(self, data: Image) -> MatLike:
        # Separate colour planes have half the stride, so the padding is converted too and cut off afterwards.
        padded = self._replace(width=max(self.stride, self.width))
        return cv2.cvtColor(padded._lines(data, self.height * 3 // 2, 1), PLANAR[self.fourcc])[:, : self.width]


def _decode_jpeg(data: Image) -> MatLike:
    # OpenCV would print a warning for each frame of the many webcams that pad their JPEGs.
    import imagecodecs

    jpeg = data.tobytes()
    if jpeg.rfind(END_OF_JPEG) > 0:
        with suppress(imagecodecs.Jpeg8Error):
            return cv2.cvtColor(imagecodecs.jpeg8_decode(jpeg, outcolorspace="RGB"), cv2.COLOR_RGB2BGR)
    raise BadFrame("its JPEG frames are damaged")
