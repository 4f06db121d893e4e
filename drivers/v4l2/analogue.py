"""A framegrabber's inputs and TV standards."""

import logging
import time
from ctypes import c_int32, c_uint64

from roomtrack.drivers.live.connection import CameraError
from roomtrack.drivers.v4l2 import abi
from roomtrack.drivers.v4l2.node import Node, text

log = logging.getLogger(__name__)

STANDARDS = {
    "PAL": abi.STD_PAL,
    "NTSC": abi.STD_NTSC,
    "SECAM": abi.STD_SECAM,
    "PAL-M": abi.STD_PAL_M,
    "PAL-N": abi.STD_PAL_N,
    "PAL-NC": abi.STD_PAL_Nc,
    "PAL-60": abi.STD_PAL_60,
    "NTSC-443": abi.STD_NTSC_443,
}
LOST = abi.IN_ST_NO_POWER | abi.IN_ST_NO_SIGNAL | abi.IN_ST_NO_H_LOCK | abi.IN_ST_NO_V_LOCK | abi.IN_ST_NO_SYNC
LOCK_S = 0.2
"""A decoder takes several frames to lock to a new input, and until then its status is the old one's."""


def list_inputs(node: Node) -> list[abi.Input]:
    return node.listing(abi.VIDIOC_ENUMINPUT, lambda index: abi.Input(index=index))


def standard_names(standards: int) -> list[str]:
    return [name for name, bits in STANDARDS.items() if standards & bits]


def current_input(node: Node) -> int:
    return (node.ask(abi.VIDIOC_G_INPUT, c_int32()) or c_int32()).value


def has_signal(node: Node, index: int) -> bool:
    """Drivers know this only of the current input."""
    return not node.call(abi.VIDIOC_ENUMINPUT, abi.Input(index=index)).status & LOST


def switch_input(node: Node, index: int) -> None:
    if index != current_input(node):
        node.call(abi.VIDIOC_S_INPUT, c_int32(index))
        time.sleep(LOCK_S)


def named_input(node: Node, wanted: int | str) -> int:
    """The input with this number or name. Letter case, spaces and hyphens do not matter."""
    inputs = list_inputs(node)
    for found in inputs:
        if _plain(str(wanted)) in (str(found.index), _plain(text(found.name))):
            return int(found.index)
    choices = ", ".join(f"{found.index} ({text(found.name)})" for found in inputs)
    raise CameraError(f"{node.path} has no input {wanted!r}: set camera.input to one of {choices}")


def find_signal(node: Node) -> int | None:
    """Switch to the first input with a signal, trying the current one first. With none, stay."""
    start = current_input(node)
    for index in sorted((int(found.index) for found in list_inputs(node)), key=lambda index: index != start):
        switch_input(node, index)
        if has_signal(node, index):
            return index
    switch_input(node, start)
    return None


def detect_standard(node: Node) -> int:
    """Every standard that the signal could be, or 0."""
    return (node.ask(abi.VIDIOC_QUERYSTD, c_uint64()) or c_uint64()).value


def set_standard(node: Node, supported: int, wanted: str | None) -> int:
    """Set the standard by name or else as detected, and give what the driver then has."""
    current, detected = node.call(abi.VIDIOC_G_STD, c_uint64()).value, detect_standard(node) & supported
    if wanted:
        choice = STANDARDS[wanted] & supported
        if not choice:
            raise CameraError(f"{node.path} cannot receive {wanted}, only {', '.join(standard_names(supported))}")
        if detected and not detected & choice:
            log.warning(
                "%s: camera.standard is %s, but the signal is %s", node.path, wanted, *standard_names(detected)[:1]
            )
    else:
        choice = next((bits & detected for bits in (current, *STANDARDS.values()) if bits & detected), current)
    if not choice & current:
        node.call(abi.VIDIOC_S_STD, c_uint64(choice))
        time.sleep(LOCK_S)
    return node.call(abi.VIDIOC_G_STD, c_uint64()).value


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
