"""Decode video through PyAV, for files and for cameras alike."""

from collections.abc import Callable, Iterator
from io import BytesIO, RawIOBase
from typing import Any, NamedTuple, TypeAlias, cast

import av
import numpy as np
from av.codec.hwaccel import HWAccel, hwdevices_available
from av.container import InputContainer
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from roomtrack.drivers.frame import Image, Size
from roomtrack.drivers.limits import MAX_PIXELS, check_picture_size
from roomtrack.drivers.options import DecoderOptions
from roomtrack.drivers.pictures import bgr_matrix, reduce_planes
from roomtrack.errors import RoomtrackError

Packet: TypeAlias = "av.Packet[Any]"

MAX_RATE_HZ = 999
"""A container that knows no rate gives its clock's, 1,000 or 90,000."""
ONE_THREAD_PIXELS = 2048 * 1536
"""More threads cost more in all, and each delays the picture by a frame. They serve where one might not keep up."""
SMALL_AREAS = 4
"""A picture of up to this many working areas is converted whole, and reduced as any other picture is."""
PLANE_CHANNELS = {f"yuv{kind}{chroma}p": (1, 1, 1) for kind in ("", "j") for chroma in (420, 422, 444)} | {
    "nv12": (1, 2)
}
"""The formats that cameras send. Reducing their planes takes a third of the time that FFmpeg's scaler needs."""
BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
LUMA_SHARES = {1: BT709, 9: BT2020}
"""Of red and blue, by FFmpeg's number for the colour space. Like FFmpeg, we take any other for BT.601."""
FULL_CHROMA = 0x2000
"""SWS_FULL_CHR_H_INT. Without it, the scaler gives each two pixels of a row one colour."""
ONE_THREAD: dict[str, Any] = {"threads": 1} if int(av.__version__.partition(".")[0]) >= 17 else {}
"""Older scalers have one thread, and no such option."""
UNFILTERED_SIDE = 720
"""Reducing such a picture hides its blocks, so a frame that no other refers to can do without the loop filter."""
MAX_DAMAGED_RUN = 25
"""Some cameras put a small fault in every frame. After this many in a row, the frames are used as they are."""


class Pictures(NamedTuple):
    """One decoded frame, as the fields of `Frame` that have these names."""

    image: Image
    source_size: Size | None = None
    reduced: Image | None = None


def check_hardware(name: str) -> None:
    """Refuse a hardware decoder that is absent, before its errors can be taken for the camera's."""
    if name not in (known := hwdevices_available()):
        raise RoomtrackError(f"camera.hardware_decoder must be one that PyAV has here: {', '.join(known) or 'none'}")
    try:
        usable = av.CodecContext.create("h264", "r", HWAccel(name)).is_hwaccel
    except av.FFmpegError as error:
        raise RoomtrackError(f"the hardware decoder {name} cannot start: check the device and its driver") from error
    if not usable:
        raise RoomtrackError(f"PyAV cannot decode video with the hardware decoder {name}")


def hardware_decoder(name: str | None) -> HWAccel | None:
    return HWAccel(name) if name else None


def open_container(
    place: str | RawIOBase, options: dict[str, str], hardware: str | None, timeout_s: float | None = None
) -> InputContainer:
    hwaccel = hardware_decoder(hardware)
    # Given plain `options`, PyAV 17 crashes on a format whose streams appear only as it is read, such as FLV.
    return av.open(place, "r", container_options=options, metadata_errors="replace", timeout=timeout_s, hwaccel=hwaccel)


def open_playlist(url: str, fetch: Callable[[str, dict[str, str]], bytes], hardware: str | None) -> InputContainer:
    """`fetch` is asked for the playlist and for each of its segments, with FFmpeg's options for that request."""
    return av.open(
        url,
        "r",
        format="hls",
        container_options={"http_persistent": "0", "http_multiple": "0"},
        metadata_errors="replace",
        io_open=lambda place, _, options: BytesIO(fetch(place, options)),
        hwaccel=hardware_decoder(hardware),
    )


def is_bare(stream: av.VideoStream) -> bool:
    """It has no container, and so no times. FFmpeg makes some up."""
    return bool(stream.container.format.flags & cast(int, av.format.Flags.no_timestamps.value))


def stated_rate_hz(stream: av.VideoStream) -> float | None:
    rates = [stream.codec_context.framerate] if is_bare(stream) else [stream.average_rate, stream.guessed_rate]
    return next((float(rate) for rate in rates if rate and 0 < rate <= MAX_RATE_HZ), None)


class Decoder:
    """Packets in, pictures out. Converting a frame is a step of its own, since many frames are never looked at."""

    def __init__(self, codec: av.VideoCodecContext, name: str, options: DecoderOptions) -> None:
        check_picture_size(name, codec.width, codec.height)
        self.damaged = 0
        """Packets that could not be decoded, and frames that were left out for their faults."""
        self._codec = codec
        self._damaged_run = 0
        self._converter, self._reducer = VideoReformatter(), VideoReformatter()
        codec.thread_count = 1 if codec.width * codec.height <= ONE_THREAD_PIXELS else 0
        codec.thread_type = "AUTO"
        codec.options = {"max_pixels": str(MAX_PIXELS)}
        if min(codec.width, codec.height) >= UNFILTERED_SIDE:
            codec.options["skip_loop_filter"] = "all" if options.rough else "noref"

    @property
    def description(self) -> str:
        codec = self._codec
        return f"{codec.width}×{codec.height} {codec.codec.canonical_name}{' in hardware' * codec.is_hwaccel}"

    def decode(self, packet: "Packet | None", needed: bool = True) -> Iterator[av.VideoFrame]:
        """The frames that are complete. A packet that is not `needed` is decoded only if others refer to it."""
        self._codec.skip_frame = "DEFAULT" if needed else "NONREF"
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self.damaged += 1
            return
        for frame in frames:
            self._damaged_run = self._damaged_run + 1 if frame.is_corrupt else 0
            if 0 < self._damaged_run <= MAX_DAMAGED_RUN:
                self.damaged += 1
            else:
                yield frame

    def convert(self, frame: av.VideoFrame, working_size: Size | None, full: bool) -> Pictures:
        """The picture at the working size is the same, whether or not the `full` one is made."""
        if working_size is None or frame.width * frame.height <= SMALL_AREAS * working_size[0] * working_size[1]:
            return Pictures(self._whole(frame))
        reduced = self._reduce(frame, working_size)
        if not full:
            return Pictures(reduced, (frame.width, frame.height))
        return Pictures(self._whole(frame), None, reduced)

    def _whole(self, frame: av.VideoFrame) -> Image:
        return _to_image(self._converter.reformat(frame, format="bgr24", **ONE_THREAD))

    def _reduce(self, frame: av.VideoFrame, size: Size) -> Image:
        layout, planes = frame.format.name, frame.planes
        is_bottom_up = planes[0].line_size < 0
        if layout not in PLANE_CHANNELS or is_bottom_up:
            method = Interpolation.AREA | FULL_CHROMA
            return _to_image(self._reducer.reformat(frame, *size, "bgr24", interpolation=method, **ONE_THREAD))
        views = [_view(plane, channels) for plane, channels in zip(planes, PLANE_CHANNELS[layout], strict=True)]
        full_range = layout.startswith("yuvj") or frame.color_range == ColorRange.JPEG
        return reduce_planes(views, size, bgr_matrix(*LUMA_SHARES.get(frame.colorspace, BT601), full_range))


def _view(plane: VideoPlane, channels: int) -> Image:
    shape, strides = (plane.height, plane.width, channels), (plane.line_size, channels, 1)
    return np.ndarray(shape, np.uint8, cast(memoryview, plane), strides=strides)


def _to_image(frame: av.VideoFrame) -> Image:
    return np.ascontiguousarray(frame.to_ndarray(), np.uint8)
