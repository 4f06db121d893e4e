import cv2
import numpy as np
import pytest
from scipy import ndimage

from roomtrack.kernels.pixels import background, blobs, difference, ghosts, light, planes, stillness
from roomtrack.kernels.support.compiler import prepare

prepare(background, blobs, difference, ghosts, light, planes, stillness)
SHAPE = (144, 192)
CENTRES = np.array([0, 128, 128], np.float32)[:, None, None]
NOTHING = np.zeros(SHAPE, np.uint8)


def light_vector(gain=1.0, **others):
    vector = np.zeros(light.FIELDS, np.float32)
    vector[[light.GAIN, light.SATURATION]] = gain
    for name, value in others.items():
        vector[getattr(light, name)] = value
    return vector


@pytest.fixture
def room(random):
    return np.stack([random.uniform(60, 150, SHAPE), *random.uniform(-20, 20, (2, *SHAPE))]).astype(np.float32)


def relit(room, gain, tint=0.0):
    lightness = room[0] + light.BLACK_OFFSET
    return np.stack([gain * lightness - light.BLACK_OFFSET, gain * room[1] + tint * lightness, gain * room[2]])


def as_picture(floats):
    return np.rint(floats + CENTRES).clip(0, 255).astype(np.uint8)


def test_planes_are_opencvs_ycrcb(random, shape):
    image, found = random.integers(256, size=(*shape, 3), dtype=np.uint8), np.empty((3, *shape), np.uint8)
    image[0, :4] = [[255, 0, 0], [0, 0, 255], [0, 255, 255], [255, 255, 0]]
    planes.split_ycbcr(image, found)
    expected = np.moveaxis(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb), 2, 0)[[0, 2, 1]]
    np.testing.assert_allclose(found.astype(int), expected, atol=1)


@pytest.mark.parametrize(("gain", "tint"), [(1.0, 0.0), (0.5, 0.0), (1.4, 0.05)])
def test_light_is_recovered_past_someone_in_the_way(random, room, gain, tint):
    picture = as_picture(relit(room, gain, tint) + random.normal(0, 2, room.shape))
    picture[0, :, :40] = 5
    found = light_vector()
    light.measure_light(picture, room, NOTHING, NOTHING, found)
    assert found[light.GAIN] == pytest.approx(gain, abs=0.01)
    assert found[light.TINT_1] == pytest.approx(tint, abs=0.01)
    assert found[light.NOISE] == pytest.approx(2.5, abs=0.7)
    assert found[light.UPSET] == pytest.approx(40 / 192, abs=0.03)


def test_with_everything_held_the_light_is_unchanged(room):
    found = light_vector(0)
    light.measure_light(as_picture(room / 2), room, NOTHING, NOTHING + 255, found)
    np.testing.assert_allclose(found, light_vector())


def distances(picture, room, variance=None, shadow=0.35, vector=None):
    out, relief = np.empty((2, *SHAPE), np.uint8)
    variance = np.zeros((2, *SHAPE), np.float32) if variance is None else variance
    vector = light_vector() if vector is None else vector
    difference.measure_distance(picture, room, variance, NOTHING, vector, 19.0, 3.0, shadow, out, relief)
    return out, relief


def test_distance_matches_its_formula(random, room):
    picture, variance = as_picture(room + random.normal(0, 15, room.shape)), random.uniform(0, 20, (2, *SHAPE))
    expected = room[0] + light.BLACK_OFFSET
    error = picture[0] - room[0]
    excused = error.clip(-0.35 * expected, difference.GLOW * expected)
    colour = ((picture[1:] - 128.0 - (1 + excused / expected) * room[1:]) ** 2).sum(0)
    least = 19**2 * (difference.DARK_SHARE + difference.SHARE_PER_GREY_LEVEL * expected)
    squared = (error - excused * (1 - difference.SHADOW_WEIGHT)) ** 2 / (least + 9 * variance[0])
    squared += colour / (difference.COLOUR_SHARE * least + 9 * variance[1])
    found, _ = distances(picture, room, variance.astype(np.float32))
    np.testing.assert_allclose(found, np.minimum(difference.AT_THRESHOLD * squared**0.5, 255), atol=1.1)


def test_a_shadow_and_a_measured_change_of_light_are_under_the_threshold(room):
    shaded = as_picture(relit(room, 0.68))
    assert distances(shaded, room)[0].max() < difference.AT_THRESHOLD <= distances(shaded, room, shadow=0.0)[0].min()
    assert distances(shaded, room, shadow=0.0, vector=light_vector(0.68))[0].max() <= 2


def test_a_sharp_darkening_counts_only_in_line_with_something_clear():
    room = np.stack([np.full(SHAPE, 140), NOTHING, NOTHING]).astype(np.float32)
    picture = as_picture(room)
    picture[0, 20:60, 20:30] = picture[0, 20:60, 60:70] = 95
    picture[0, 10:20, 20:30] = 10
    found, relief = distances(picture, room)
    difference.favour_outlines(relief, found)
    assert found[40, 60] < difference.AT_THRESHOLD < found[40, 20]


def test_sharpen_raises_the_threshold_beside_a_peak(random):
    distance, cue = random.integers(256, size=SHAPE, dtype=np.uint8), np.empty(SHAPE, np.uint8)
    peak = ndimage.maximum_filter(distance, 3)
    difference.sharpen(distance, peak, cue)
    limit = np.maximum(difference.AT_THRESHOLD, difference.OUTLINE_SHARE * peak)
    np.testing.assert_allclose(cue, np.minimum(128.0 * distance / limit, 255), atol=1.1)


def test_stillness_counts_from_the_last_departure_from_the_anchor(random):
    picture, anchor = random.integers(100, 125, size=(2, 3, *SHAPE), dtype=np.uint8)
    ticks = random.integers(256, size=SHAPE, dtype=np.uint8)
    moved = np.abs(picture.astype(int) - anchor).max(0) > 10
    expected = np.where(moved, 0, np.minimum(ticks + 5.0, 255)), np.where(moved, picture, anchor)
    assert stillness.count_stillness(picture, anchor, 10, 5, ticks) == moved.sum()
    np.testing.assert_array_equal(ticks, expected[0])
    np.testing.assert_array_equal(anchor, expected[1])


def test_learning_and_coasting_are_the_theses_kalman_filter(random, room):
    gains = random.uniform(0, 0.5, SHAPE).astype(np.float32)
    slopes, variance = np.zeros_like(room), np.zeros((2, *SHAPE), np.float32)
    state = np.stack([room, slopes]).astype(float)
    for _ in range(4):
        picture = as_picture(room + random.normal(0, 5, room.shape))
        state = np.einsum("ij,j...->i...", [[1, 0.7], [0, 0.7]], state + gains * (picture - CENTRES - state[0]))
        background.learn(picture, light_vector(), gains, gains, room, variance)
        background.coast(picture, gains, 0.7, slopes, room)
    np.testing.assert_allclose(room, state[0], atol=0.01)


def test_the_variance_settles_on_the_noise(random, room):
    variance, gains = np.zeros((2, *SHAPE), np.float32), np.zeros(SHAPE, np.float32)
    for _ in range(40):
        picture = as_picture(room + random.normal(0, 1, room.shape) * np.array([3, 2, 2])[:, None, None])
        background.learn(picture, light_vector(), gains, gains + 0.1, room, variance)
    np.testing.assert_allclose(variance.mean((1, 2)), [9, 4], rtol=0.1)


def test_holds_are_clipped_and_a_person_outranks_a_candidate():
    held, expected = np.ones(SHAPE, np.uint8), NOTHING.copy()
    holds = [[-9, -9, 20, 20, 255], [10, 10, 500, 30, 128], [-50, 40, -20, 50, 255], [300, 40, 320, 50, 255]]
    background.fill_holds(np.array(holds, float), held)
    expected[10:31, 10:], expected[:21, :21] = 128, 255
    np.testing.assert_array_equal(held, expected)


def test_unexpected_pixels_are_boxed_and_counted_by_blob(random):
    mask = cv2.dilate((random.random((48, 64)) < 0.02).astype(np.uint8) * 255, None)
    held, still = random.choice(np.uint8([0, 0, 253]), mask.shape), random.choice(np.uint8([0, 0, 200]), mask.shape)
    runs = blobs.room_for_runs(mask.shape)
    count, blob_count = blobs.find_runs(mask, runs)
    found = np.zeros((blob_count, 5))
    background.find_unexpected(runs[:count], held, still, found)
    labels = cv2.connectedComponents(mask)[1] * (held == 0) * (still == 0)
    places = [np.argwhere(labels == label)[:, ::-1] for label in np.unique(labels)[1:]]
    expected = sorted([*each.min(0), *(each.max(0) + 1), len(each)] for each in places)
    assert sorted(found[found[:, 4] > 0].tolist()) == expected != []


def test_gains_follow_the_mask_the_holds_and_the_stillness():
    mask, held, ticks = np.array([[[0, 255, 255, 255, 0]], [[0, 0, 0, 255, 255]], [[99, 0, 99, 99, 99]]], np.uint8)
    support_s, unrest_s, gains, trust = np.zeros((4, 1, 5), np.float32)
    support_s += 30
    background.choose_gains(
        mask, held, ticks, mask, 0.0, 1.2, 0.1, 0.25, 0.125, 0.5, 0.75, support_s, unrest_s, gains, trust
    )
    assert gains.tolist() == [[0.25, 0.125, background.SETTLED, 0, 0]]
    assert trust.tolist() == [[0.5, 0, 0, 0, 0]]


def test_an_outline_in_the_background_is_a_ghost_and_one_in_the_picture_an_object():
    room = np.stack([np.full(SHAPE, 140), NOTHING, NOTHING]).astype(np.float32)
    picture, mask, runs = as_picture(room), NOTHING.copy(), blobs.room_for_runs(SHAPE)
    room[0, 20:60, 20:40] = picture[0, 20:60, 80:100] = 30
    mask[20:60, 20:40] = mask[20:60, 80:100] = 255
    gains = np.where(mask, background.SETTLED, 0).astype(np.float32)
    count, found = blobs.find_runs(mask, runs)
    ghosts.judge_blobs(runs[:count], found, picture, room, mask, NOTHING, NOTHING + 30, gains * 0 + 60, gains)
    assert (gains[20:60, 20:40] == background.GHOST).all()
    assert (gains[20:60, 80:100] == background.OBJECT).all()
