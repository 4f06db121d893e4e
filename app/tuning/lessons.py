"""Frames with true masks, for the fusion network to learn from."""

from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from roomtrack.config import Config
from roomtrack.drivers.demo import DemoRoom, Scene
from roomtrack.drivers.demo.camera import HIGH, WALL
from roomtrack.drivers.demo.crowd import mingle
from roomtrack.drivers.demo.outfits import random_outfit
from roomtrack.drivers.frame import Frame, Image
from roomtrack.errors import RoomtrackError
from roomtrack.evaluation.mask_files import read_masks
from roomtrack.runtime import sources

Lesson = Iterator[tuple[Frame, Image]]

DEMO_SCENES = 20


def recorded_lesson(recording: str, masks: Path, config: Config) -> Lesson:
    with sources.open_recorded(recording, config) as source:
        for frame, mask in zip_longest(source, read_masks(masks)):
            if frame is None or mask is None:
                raise RoomtrackError(
                    f"{masks} has too {'few' if mask is None else 'many'} masks for {source.description}. "
                    "Give one for every frame, and fill those that you have not drawn with 128."
                )
            yield frame, mask


def demo_lesson(seed: int) -> Lesson:
    """Two people in random clothes, under random light, seen by a random camera."""
    random = np.random.default_rng(seed)
    scene = Scene(seed, rate_hz=12.5, view=HIGH if seed % 3 == 2 else WALL)
    scene.change(
        light=random.uniform(0.6, 1.1),
        shadow_depth=random.uniform(0.1, 0.4),
        reflection=random.uniform(0, 0.35),
        grey=random.uniform(0, 0.9),
        noise=random.uniform(1, 4),
    )
    mingle(scene, [scene.person(random_outfit(random)) for _ in range(2)], seconds=6)
    blur_px = random.uniform(0.3, 1.0)
    for frame, truth in DemoRoom(scene).with_truth():
        yield Frame(np.asarray(cv2.GaussianBlur(frame.image, (5, 5), blur_px), np.uint8), frame.time), truth.mask
