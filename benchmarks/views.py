"""CPU time to draw the window's picture. `benchmarks.speed` prints it."""

import time
from types import SimpleNamespace

from roomtrack import Tracker
from roomtrack.drawing import style
from roomtrack.runtime.camera import Shown
from roomtrack.view.tiles import Tile
from roomtrack.view.why import draw_why


def draw_picture(tile):
    tile.paint(tile.full_size)


def draw_cues(tile):
    draw_why(style.blank(tile.full_size), tile, "off", mask=False)


def frame_us(frames, draw):
    """To track a frame and draw it."""
    tracker = Tracker()
    tracker.explain = draw is draw_cues
    tracker.prepare()
    tile = Tile(camera := SimpleNamespace(config=tracker.config, running=True))
    began_s = time.process_time()
    for frame in frames:
        camera.latest = Shown(frame, tracker.process(frame))
        draw(tile)
    return 1e6 * (time.process_time() - began_s) / len(frames)
