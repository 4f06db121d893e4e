"""A picture's size, from its header alone. OpenCV tells it only by decoding."""

import struct
from contextlib import suppress

from roomtrack.drivers.frame import Size

PNG, JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
JPEG_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def stated_size(content: bytes) -> Size | None:
    """None unless it is a PNG or a JPEG with a sound header."""
    with suppress(struct.error):
        if content.startswith(PNG) and content[12:16] == b"IHDR":
            return struct.unpack_from(">II", content, 16)
        if content.startswith(JPEG):
            return _jpeg_size(content)
    return None


def _jpeg_size(content: bytes) -> Size | None:
    at = len(JPEG)
    while True:
        lead, marker, length, height, width = struct.unpack_from(">BBHxHH", content, at)
        if lead != 0xFF:
            return None
        if marker in JPEG_FRAME_MARKERS:
            return width, height
        at += 1 if marker == 0xFF else 2 + length
