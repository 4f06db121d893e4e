"""Start-up time and memory, each in a new process. `benchmarks.speed` prints them."""

import os
import subprocess
import sys
import tempfile
import time

ROOMTRACK = [sys.executable, "-m", "roomtrack"]
# A child's peak memory starts at its parent's, so a small process stands between the benchmark and the command.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def seconds(folder, *arguments, **environment):
    began = time.perf_counter()
    subprocess.run([*ROOMTRACK, *arguments], cwd=folder, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - began


def first_frame_s(folder, recording, **environment):
    """To start, track one frame and exit."""
    return seconds(folder, "run", recording, "--headless", "--duration", "0.001", **environment)


def cold_start_s(folder, recording):
    with tempfile.TemporaryDirectory() as empty_cache:
        return first_frame_s(folder, recording, NUMBA_CACHE_DIR=empty_cache)


def peak_mb(folder, recording):
    call = [sys.executable, "-c", PEAK, *ROOMTRACK, "run", recording, "--headless", "--tracks", "tracks.txt"]
    return int(subprocess.run(call, cwd=folder, capture_output=True, check=True).stdout) / 1e6
