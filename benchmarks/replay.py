"""Frame rates of `roomtrack run` and of the Python loop. `benchmarks.speed` prints them."""

import re
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np
import tifffile

import roomtrack
from benchmarks.paced import RATE_HZ, SIZE
from benchmarks.startup import ROOMTRACK
from roomtrack.drivers.tiff_writer import TiffWriter

LONG = "long.tif"
OUTPUTS = {
    "--tracks": ["--tracks", "tracks.txt"],
    "--masks": ["--masks", "masks.tif"],
    "--record": ["--record", "record.tif"],
    "--video": ["--video", "video.mp4", "--duration", "20"],
}
PAL, FULL_HD = (720, 576), (1920, 1080)


def save_long(folder, images):
    save_stack(Path(folder, LONG), images)


def save_stack(path, images):
    with TiffWriter(path) as writer:
        for image in images:
            writer.write(image)


def save_lzw(path, images):
    tifffile.imwrite(path, np.stack(list(images))[..., ::-1], compression="lzw")


def save_stills(path, images):
    """`path` is the folder, and ends as its files do."""
    path.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(path / f"{number}{path.suffix}", image)


def save_video(path, images):
    writer = cv2.VideoWriter()
    for image in images:
        if not writer.isOpened():
            writer.open(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE_HZ, image.shape[1::-1])
        writer.write(image)
    writer.release()


SOURCES = {
    "An LZW TIFF": ("lzw.tif", save_lzw, SIZE),
    "A folder of PNG": ("frames.png", save_stills, SIZE),
    "A folder of PAL JPEG": ("frames.jpg", save_stills, PAL),
    "An uncompressed PAL TIFF": ("pal.tif", save_stack, PAL),
    "A PAL MPEG-4 video": ("pal.mp4", save_video, PAL),
    "A 1080p MPEG-4 video": ("full-hd.mp4", save_video, FULL_HD),
}
"""Each one's name, how it is written, and its size."""


def loop_hz(images):
    tracker = roomtrack.Tracker()
    tracker.prepare()
    began = time.perf_counter()
    for number, image in enumerate(images):
        tracker.update(image, number / RATE_HZ)
    return len(images) / (time.perf_counter() - began)


def command_hz(folder, options, source=LONG):
    """The rate in its summary, which leaves out starting up."""
    Path(folder, "record.tif").unlink(missing_ok=True)
    call = [*ROOMTRACK, "run", source, "--headless", *options]
    summary = subprocess.run(call, cwd=folder, capture_output=True, text=True, check=True).stderr
    return float(re.search(r"([\d,]+) frames/s", summary)[1].replace(",", ""))
