"""Short scenes, and the tracker's way through them."""

from functools import cache

from roomtrack import Tracker, load_config
from roomtrack.drivers.demo import DemoRoom, Scene
from roomtrack.drivers.demo.layout import LEFT
from roomtrack.drivers.demo.outfits import RED
from roomtrack.evaluation.masks import MaskTally


@cache
def walk(wait_s=1.0, grey=0.0, **options):
    """Pairs of a frame and its true mask: the room is empty for a second, then someone walks in and stands."""
    scene = Scene(rate_hz=12.5, duration_s=4.5 + wait_s, **options)
    scene.change(grey=grey)
    scene.person(RED, 1.2).enter(LEFT, (-1.5, 3.5), (0.6, 3.5), at_s=1).wait(wait_s + 5)
    return [(frame, truth.mask) for frame, truth in DemoRoom(scene).with_truth()]


def play(clip, *overrides, explain=False):
    tracker = Tracker(load_config(overrides=overrides))
    tracker.explain = explain
    return [tracker.process(frame) for frame, _ in clip]


def mask_f(clip, results):
    tally = MaskTally()
    for (_, truth), result in zip(clip, results, strict=True):
        tally.add(truth, result.mask)
    return tally.scores().f
