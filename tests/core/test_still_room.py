"""While nothing changes, the picture is compared with the background less often. That must delay nobody."""

import numpy as np
import pytest

from roomtrack import Config
from roomtrack.segmentation.foreground import NO_HOLDS
from roomtrack.segmentation.segmenter import Segmenter

ROOM = np.random.default_rng(0).integers(100, 104, (144, 192, 3), np.uint8)
STEP_S = 1 / 30


def settled(frames):
    segmenter = Segmenter(Config())
    return segmenter, [segmenter.segment(ROOM, STEP_S, NO_HOLDS) for _ in range(frames)]


def test_most_frames_of_a_still_room_are_not_compared_again():
    assert 5 <= len({id(foreground.distance) for foreground in settled(30)[1]}) <= 8


@pytest.mark.parametrize("frames", range(30, 36))
def test_something_new_is_in_the_mask_of_its_first_frame(frames):
    picture = ROOM.copy()
    picture[60:72, 90:96] = 160
    assert settled(frames)[0].segment(picture, STEP_S, NO_HOLDS).mask[62:70, 91:95].all()
