from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roomtrack import Tracker
from roomtrack.detection.built_in import BuiltIn
from roomtrack.detection.crops import BODY_PX, GRID_PX, WHOLE_AREA_PX, Crop, crop_around, crop_whole
from roomtrack.drivers.demo import DemoRoom, Scene
from roomtrack.drivers.demo.layout import LEFT, RIGHT
from roomtrack.drivers.demo.outfits import BLUE, RED
from roomtrack.kernels.pixels import decoding, encoding, resampling
from roomtrack.kernels.support.compiler import prepare
from roomtrack.kernels.support.rectangles import shared_area

prepare(decoding, encoding, resampling)
PICTURE = 192, 144
BOXES = st.lists(
    st.tuples(st.floats(-30, 220), st.floats(-30, 170), st.floats(0, 150), st.floats(0, 150)).map(
        lambda box: (box[0], box[1], box[0] + box[2], box[1] + box[3])
    ),
    max_size=6,
)


def holds(crop, edges):
    left, top, right, bottom = np.clip(edges, 0, PICTURE * 2)
    return crop.left <= left and crop.top <= top and crop.right >= right and crop.bottom >= bottom


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(BOXES, BOXES, st.floats(0.3, 3))
def test_crops_hold_what_is_due_cut_through_nobody_and_cost_little(due, others, stretch):
    crops = crop_around(due, others, PICTURE, stretch)
    assert all(any(holds(crop, box) for crop in crops) for box in due)
    assert all(holds(crop, box) for crop in crops for box in others if shared_area(crop.edges, box))
    assert not any(shared_area(first.edges, second.edges) for first, second in combinations(crops, 2))
    assert all(0 <= crop.left < crop.right <= 192 and 0 <= crop.top < crop.bottom <= 144 for crop in crops)
    assert all(side % GRID_PX == 0 for crop in crops for side in crop.size)
    assert sum(np.prod(crop.size) for crop in crops) < 1.3 * WHOLE_AREA_PX


@pytest.mark.parametrize("side", [40, 60, 100])
def test_someone_is_shown_at_about_the_same_size_from_any_distance(side):
    (crop,) = crop_around([(50, 20, 50 + side, 20 + side)], [], PICTURE, 1)
    assert side * crop.size[0] / (crop.right - crop.left) == pytest.approx(BODY_PX, rel=0.15)


@pytest.mark.parametrize("aspect", [9 / 16, 4 / 3, 16 / 9, 3])
def test_the_network_sees_the_true_shape_of_the_source(aspect):
    width, height = crop_whole(PICTURE, aspect * 144 / 192).size
    assert (width / height, width * height) == pytest.approx((aspect, WHOLE_AREA_PX), rel=0.08)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("size", [(16, 16), (40, 48), (50, 60), (152, 176)], ids=str)
def test_a_crop_is_what_opencv_makes(size, mirrored):
    planes = np.random.default_rng(0).integers(200, 256, (3, 144, 192), np.uint8)
    method = cv2.INTER_AREA if size == (16, 16) else cv2.INTER_LINEAR
    expected = np.array([cv2.resize(plane[84:, 142:], size, interpolation=method) for plane in planes], int)
    shown = Crop(142, 84, 192, 144, size).cut(planes, mirrored=mirrored)
    assert np.abs(shown[..., :: -1 if mirrored else 1] - expected).max() <= 4


def test_a_box_in_a_mirrored_crop_comes_back_to_its_place():
    planes = np.zeros((3, 144, 192), np.uint8)
    planes[:, 40:80, 110:120] = 200
    rows, columns = np.nonzero(Crop(100, 30, 140, 90, (80, 120)).cut(planes, mirrored=True)[0] > 100)
    found = np.array([[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1, 0.9, 2, 4, 6, 8]])
    decoding.move_detections(found, 140, 30, -0.5, 0.5)
    assert found.tolist() == [[110, 40, 120, 80, 0.9, 3, 2, 1, 4]]


def test_the_networks_input_matches_its_formula():
    now, then = np.random.default_rng(0).integers(90, 130, (2, 3, 24, 40), np.uint8)
    patches = np.empty((6, 10, encoding.CHANNELS), np.uint8)
    encoding.encode_patches(now, then, patches)
    gain, planes = encoding.USUAL_LIGHTNESS / now[0].mean(), now.astype(float)
    change = (planes - then) * gain * np.reshape([1, 2, 2], (3, 1, 1))
    seen = [(gain * planes[0] - encoding.USUAL_LIGHTNESS) / 2, *(1.5 * gain * (planes[1:] - 128))]
    expected = 128 + np.array([*seen, *(100 * change / (abs(change) + encoding.HALF_DIFFERENCE))])
    assert np.abs(patches - expected.reshape(6, 6, 4, 10, 4).transpose(1, 3, 0, 2, 4).reshape(6, 10, -1)).max() < 2


def test_the_networks_output_is_read_as_one_box_for_each_peak():
    box, squares = np.array([20.0, 10, 50, 70]), np.zeros((24, 20, decoding.OUTPUTS), np.float32)
    centres = np.stack(np.meshgrid(np.arange(20), np.arange(24)), 2) * 4 + 2
    distances = np.dstack([centres - box[:2], box[2:] - centres]).clip(0)
    squares[..., decoding.HEAT] = 2 - np.abs(centres - (34, 38)).sum(2)
    squares[..., decoding.DISTANCES : decoding.LOG_ERRORS] = np.log((distances + 4) / decoding.UNIT_PX)
    squares[..., decoding.LOG_ERRORS : decoding.SEEN] = -3
    found = np.empty((4, decoding.DETECTION_FIELDS))
    assert decoding.find_peaks(squares.reshape(12, 2, 10, 2, -1).swapaxes(1, 2).reshape(12, 10, -1), 0.1, found) == 1
    assert found[0] == pytest.approx([*box, 1 / (1 + np.exp(-2)), *np.exp(-3) * np.array([34, 64, 34, 64])], abs=0.1)


def test_someone_at_rest_is_seldom_looked_at_while_another_walks_and_both_are_explained(monkeypatch):
    looks, detect = [], BuiltIn.detect
    monkeypatch.setattr(BuiltIn, "detect", lambda *given: looks.append(given[3]) or detect(*given))
    scene, tracker = Scene(seed=1, duration_s=20, furniture=()), Tracker()
    scene.person(RED).enter(LEFT, (-1.6, 4.2), at_s=1).wait(30)
    scene.person(BLUE).enter(RIGHT, (1.6, 4.2), at_s=12).walk(*[(1, 5), (1.8, 4)] * 4)
    for frame in DemoRoom(scene):
        tracker.explain = frame.time > 16
        if not tracker.explain:
            looks.clear()
        result = tracker.process(frame)
        if tracker.explain:
            sure = [left + width / 2 for left, _, width, _, score in result.explanation.detections if score > 0.5]
            assert {middle < 96 for middle in sure} == {True, False}
    x, y = result.people[0].feet
    at_rest = [any(holds(crop, (x, y - 5, x, y - 5)) for crop in crops) for crops in looks]
    assert 0 < sum(at_rest) < len(looks) / 2
