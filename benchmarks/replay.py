"""`roomtrack run` on a long uncompressed TIFF, against the Python loop on frames in memory.

uv run python -m benchmarks.replay [CLIP]

The command's rate is the one in its summary, which leaves out starting up. Each figure is the best of its rounds.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

import roomtrack
from benchmarks.paced import RATE_HZ, save_footage
from roomtrack.drivers.tiff_writer import TiffWriter

LONG = "long.tif"
OUTPUTS = {
    "--tracks": ["--tracks", "tracks.txt"],
    "--tracks --masks": ["--tracks", "tracks.txt", "--masks", "masks.tif"],
    "--record": ["--record", "record.tif"],
    "--video": ["--video", "video.mp4", "--duration", "20"],
}


def save_long(folder, images):
    with TiffWriter(Path(folder, LONG)) as writer:
        for image in images:
            writer.write(image)


def loop_hz(images):
    tracker = roomtrack.Tracker()
    tracker.prepare()
    began = time.perf_counter()
    for number, image in enumerate(images):
        tracker.update(image, number / RATE_HZ)
    return len(images) / (time.perf_counter() - began)


def command_hz(folder, options):
    Path(folder, "record.tif").unlink(missing_ok=True)
    call = [sys.executable, "-m", "roomtrack", "run", LONG, "--headless", *options]
    summary = subprocess.run(call, cwd=folder, capture_output=True, text=True, check=True).stderr
    return float(re.search(r"([\d,]+) frames/s", summary)[1].replace(",", ""))


@click.command(help=__doc__)
@click.argument("clip", required=False)
@click.option("--frames", default=9000, show_default=True)
@click.option("--rounds", default=3, show_default=True)
def main(clip, frames, rounds):
    with tempfile.TemporaryDirectory() as folder:
        with roomtrack.open(save_footage(Path(folder, "short.tif"), clip)) as source:
            short = [frame.image for frame in source]
        images = [short[number % len(short)] for number in range(frames)]
        save_long(folder, images)
        loop = max(loop_hz(images) for _ in range(rounds))
        print(f"{'Python loop':28}{loop:8.0f} frames/s")
        for label, options in OUTPUTS.items():
            rate = max(command_hz(folder, options) for _ in range(rounds))
            print(f"{'run ' + label:28}{rate:8.0f} frames/s{rate / loop:8.2f}×")


if __name__ == "__main__":
    main()
