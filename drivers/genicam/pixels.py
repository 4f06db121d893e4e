"""Turn GenICam's pixel formats (PFNC) into BGR, keeping each sample's top eight bits."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from roomtrack.drivers.frame import Image
from roomtrack.drivers.live.connection import BadFrame, CameraError

COLOURS = {
    "Mono": (1, cv2.COLOR_GRAY2BGR),
    "BayerRG": (1, cv2.COLOR_BayerRGGB2BGR),
    "BayerBG": (1, cv2.COLOR_BayerBGGR2BGR),
    "BayerGR": (1, cv2.COLOR_BayerGRBG2BGR),
    "BayerGB": (1, cv2.COLOR_BayerGBRG2BGR),
    "RGB": (3, cv2.COLOR_RGB2BGR),
    "BGR": (3, None),
    "RGBa": (4, cv2.COLOR_RGBA2BGR),
    "BGRa": (4, cv2.COLOR_BGRA2BGR),
}
YUV = {
    **dict.fromkeys(("YUV422_8", "YCbCr422_8", "YUV422_YUYV_Packed"), cv2.COLOR_YUV2BGR_YUYV),
    **dict.fromkeys(("YUV422_8_UYVY", "YCbCr422_8_CbYCrY", "YUV422Packed"), cv2.COLOR_YUV2BGR_UYVY),
}
NAME = re.compile(rf"({'|'.join(COLOURS)})(8|10|12|14|16)(p|Packed|)")


class PixelFormat(NamedTuple):
    channels: int
    conversion: int | None
    bits: int = 8
    packing: str = ""
    """Empty for whole bytes, `p` for a stream of bits, `Packed` for GigE Vision's two samples in three bytes."""

    def to_bgr(self, data: Image, width: int, height: int, padding: int = 0) -> Image:
        """A new picture from the flat `data`, whose lines each end in `padding` bytes."""
        stored_bits = {"p": self.bits, "Packed": 12}.get(self.packing, 8 if self.bits == 8 else 16)
        count = width * height * self.channels
        length = -(-count * stored_bits // 8) + height * padding
        if len(data) < length:
            raise BadFrame("its buffers are smaller than its picture")
        data = data[:length].reshape(height, -1)[:, :-padding].ravel() if padding else data[:length]
        pixels = self._top_bytes(data)[:count].reshape(height, width, self.channels)
        return pixels.copy() if self.conversion is None else np.asarray(cv2.cvtColor(pixels, self.conversion), np.uint8)

    def _top_bytes(self, data: Image) -> Image:
        if self.bits == 8:
            return data
        if not self.packing:
            return np.asarray(data.view("<u2") >> self.bits - 8, np.uint8)
        if self.packing == "Packed":
            return _groups(data, 3)[:, ::2].ravel()
        groups = _groups(data, self.bits // 2)
        tops = np.empty((len(groups), 4), np.uint8)
        for sample in range(4):
            byte, shift = divmod((sample + 1) * self.bits - 8, 8)
            tops[:, sample] = groups[:, byte] >> shift | groups[:, byte + 1] << 8 - shift if shift else groups[:, byte]
        return tops.ravel()


def pixel_format(name: str) -> PixelFormat:
    if name in YUV:
        return PixelFormat(2, YUV[name])
    if match := NAME.fullmatch(name.replace("RGBA", "RGBa").replace("BGRA", "BGRa")):
        (channels, conversion), bits, packing = COLOURS[match[1]], int(match[2]), match[3]
        # Of a colour format, the old name "Packed" only means that the channels are interleaved.
        if packing == "Packed" and channels > 1:
            packing = ""
        if not packing or bits in (10, 12) or (packing, bits) == ("p", 14):
            return PixelFormat(channels, conversion, bits, packing)
    raise CameraError(f"the pixel format {name} cannot be read: set another PixelFormat under camera.features")


def _groups(data: Image, length: int) -> Image:
    whole = np.pad(data, (0, -len(data) % length)) if len(data) % length else data
    return whole.reshape(-1, length)
