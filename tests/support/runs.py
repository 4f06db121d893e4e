"""A short clip with people in it, a stand-in camera, and ways to run them."""

import functools
import threading
import time

import numpy as np
import tifffile

from roomtrack import Config, Tracker
from roomtrack.drivers.demo import DemoRoom, tour
from roomtrack.drivers.frame import Frame, Source
from roomtrack.outputs.tracks import track_rows
from roomtrack.runtime.camera import Camera

FRAME_COUNT = 150
WITH_PEOPLE = 110
"""A frame in which two people are walking."""


@functools.cache
def pictures(size=(192, 144)):
    with DemoRoom(tour(size=size)) as room:
        return [room.read().image for _ in range(FRAME_COUNT)]


def save_clip(path, size=(192, 144)):
    tifffile.imwrite(path, np.stack(pictures(size))[..., ::-1], photometric="rgb")
    return path


def python_loop(frames, config=None):
    tracker = Tracker(config)
    return [tracker.update(frame.image, frame.time) for frame in frames]


def rows(results):
    return "".join(row for result in results for row in track_rows(result))


class Listed(Source):
    """Plays a list of frames, and raises an exception that it finds there. Live, it does not wait for its reader."""

    description = "a list"

    def __init__(self, frames=None, live=False, rate_hz=25.0, wait_s=0.0):
        self.frames = frames or [Frame(image, n / rate_hz) for n, image in enumerate(pictures())]
        self.live, self.rate_hz, self.wait_s = live, rate_hz, wait_s
        self.frame_count = None if live else len(self.frames)
        self.next = 0
        self.closed = False

    def read(self):
        time.sleep(self.wait_s)
        if self.next >= len(self.frames):
            return None
        frame, self.next = self.frames[self.next], self.next + 1
        if isinstance(frame, Exception):
            raise frame
        return frame

    def seek(self, index):
        self.next = index

    def close(self):
        self.closed = True


class Collector:
    """An output that keeps what it is given. It is stuck while `flowing` is clear."""

    def __init__(self):
        self.results, self.configs, self.closed = [], [], 0
        self.flowing = threading.Event()
        self.flowing.set()

    def write(self, frame, result):
        self.flowing.wait()
        self.results.append(result)

    def reconfigure(self, config):
        self.configs.append(config)

    def close(self):
        self.closed += 1


def started(feed, *outputs, config=None):
    camera = Camera(config or Config(), feed)
    camera.prepare()
    camera.start(outputs)
    return camera


def finished(feed, *outputs, config=None):
    camera = started(feed, *outputs, config=config)
    assert camera.wait(60)
    return camera
