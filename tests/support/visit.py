"""Short recordings of one visit to the demo room, and the command line to run on them."""

import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace

import yaml

from roomtrack.drivers.demo import DemoRoom, Scene
from roomtrack.drivers.demo.layout import LEFT, RIGHT
from roomtrack.drivers.demo.outfits import RED
from roomtrack.drivers.frame import Signal
from roomtrack.drivers.recorder import Recorder

ROOMTRACK = [sys.executable, "-m", "roomtrack"]
PLACES = {
    "zones": [{"name": "left", "points": [[0, 0.5], [0.4, 0.5], [0.4, 1], [0, 1]]}],
    "lines": [{"name": "middle", "points": [[0.5, 1], [0.5, 0.5]]}],
}


def record_visit(path, stay_s, blind_s=(0, 0)):
    """Someone comes in from the left after a second, stands there for `stay_s`, and leaves on the right."""
    scene = Scene(rate_hz=10)
    scene.person(RED, speed_m_s=1.3).enter(LEFT, (-1, 3.8), at_s=1).wait(stay_s).leave(RIGHT)
    with closing(Recorder(path, scene.size, rate_hz=scene.rate_hz, live=False)) as recorder:
        for frame in DemoRoom(scene):
            blind = blind_s[0] <= frame.time < blind_s[1]
            recorder.write(replace(frame, image=frame.image * 0, signal=Signal.NO_SIGNAL) if blind else frame)
    return path


def write_config(folder, **settings):
    (folder / "config.yaml").write_text(yaml.safe_dump(settings, allow_unicode=True), "utf-8")


@contextmanager
def running(folder, *arguments):
    with subprocess.Popen([*ROOMTRACK, *map(str, arguments)], cwd=folder) as process:
        try:
            yield process
        finally:
            process.kill()
