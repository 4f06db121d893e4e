"""Recordings paced as live cameras at 25 frames/s, in one process: python -m benchmarks.many_cameras

Each is read from a TIFF and writes its tracks. It fails if any frame is dropped.
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks.paced import paced_jobs, save_footage
from roomtrack import Config
from roomtrack.runtime.job import Options
from roomtrack.runtime.session import running


def hold(jobs, seconds):
    """Print how it went, and return whether every frame was tracked and written."""
    with running(jobs, Options(duration_s=seconds)) as session:
        began, cpu_began = time.monotonic(), time.process_time()
        while session.active():
            session.wait(0.2)
        cores = (time.process_time() - cpu_began) / (time.monotonic() - began)
    healths = [camera.health for camera in session.cameras]
    frames = sum(health.frames for health in healths)
    lost = sum(health.dropped + health.missed + health.unwritten for health in healths)
    slowest_ms = 1000 * max(health.latency_bound_s(0.99) for health in healths)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{len(jobs)} cameras: {frames} frames, {lost} dropped, {cores:.2f} cores, {megabytes:.0f} MB, "
        f"p99 within {slowest_ms:g} ms"
    )
    return not lost and not any(camera.error for camera in session.cameras)


@click.command(help=__doc__)
@click.argument("clip", required=False)
@click.option("--cameras", "counts", multiple=True, default=[32], show_default=True, help="Repeatable.")
@click.option("--seconds", default=30.0, show_default=True)
def main(clip, counts, seconds):
    with tempfile.TemporaryDirectory() as folder:
        footage = save_footage(Path(folder, "footage.tif"), clip)
        held = [hold(paced_jobs(Config(), footage, count), seconds) for count in counts]
    sys.exit(not all(held))


if __name__ == "__main__":
    main()
