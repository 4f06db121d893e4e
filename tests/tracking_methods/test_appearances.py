from typing import get_args

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from roomtrack.config.sections.tracking import TrackingSettings
from roomtrack.kernels import mixture, swatches
from roomtrack.kernels.compiler import prepare
from roomtrack.kernels.silhouettes import BANDS, BINS
from roomtrack.tracking.appearance import take_sample
from roomtrack.tracking.appearances import APPEARANCES
from tests.tracking_methods.figures import BLACK, BLUE, GREEN, RED, WHITE, Figure, look_at


def wearing(clothes, seed=0):
    return look_at(Figure(clothes, 60), seed)


@pytest.fixture(params=APPEARANCES)
def describe(request):
    return APPEARANCES[request.param](TrackingSettings())


def test_the_config_offers_every_model():
    assert set(get_args(TrackingSettings.model_fields["appearance"].annotation)) == set(APPEARANCES)


@pytest.mark.parametrize(("ours", "theirs"), [(RED, BLUE), (GREEN, RED), (BLACK, WHITE)])
def test_another_view_is_near_and_another_person_is_far(describe, ours, theirs):
    model = describe(wearing(ours))
    assert 0 <= model.distance(look_at(Figure(ours, 120, 20, 30, 90), seed=1)) < 0.15
    assert 0.5 < model.distance(wearing(theirs)) <= 1


def test_the_table_gives_each_band_its_own_colours(describe):
    table, seen = describe(wearing(RED)).table, wearing(RED, seed=1).histogram
    assert (table.shape, table.dtype, table.flags.c_contiguous) == ((BANDS, BINS), np.float32, True)
    assert table.sum(1) == pytest.approx(1, abs=0.01)
    assert np.sqrt(table * seen).sum(1).min() > 0.7
    assert np.sqrt(table * seen[::-1]).sum(1).max() < 0.2


def test_new_clothes_are_learnt_slowly(describe):
    model = describe(wearing(RED))
    model.learn(wearing(BLUE), 0.05)
    assert model.distance(wearing(RED)) < model.distance(wearing(BLUE))
    for seed in range(60):
        model.learn(wearing(BLUE, seed), 0.06)
    assert model.distance(wearing(BLUE)) < 0.15 < model.distance(wearing(RED))


def test_a_whole_share_replaces_the_looks(describe):
    model = describe(wearing(RED))
    model.learn(wearing(BLUE), 1.0)
    assert model.distance(wearing(BLUE, seed=1)) < 0.15


@pytest.mark.parametrize("edges", [(-40, -60, -20, -10), (185, 130, 215, 190), (60, 50, 61, 51), (0, 0, 192, 144)])
def test_a_box_that_is_empty_tiny_or_off_the_picture_does_no_harm(describe, edges):
    good = wearing(RED)
    odd = take_sample(good.foreground, good.owners, 255, edges, good.palette)
    for model in describe(odd), describe(good):
        model.learn(odd, 0.2)
        assert np.isfinite(model.table).all()
        assert -1e-6 <= model.distance(odd) <= 1
        assert -1e-6 <= model.distance(good) <= 1


def test_a_sample_outlives_its_owners_map(describe):
    model, sample = describe(wearing(RED)), wearing(GREEN)
    before = model.distance(sample)
    sample.owners[:] = 0
    assert model.distance(sample) == before


def test_the_mean_colour_is_the_filtered_mean_of_the_pixels():
    def mean(sample):
        pixels = sample.foreground.planes[:, sample.owners > 0]
        return np.take_along_axis(sample.palette.levels, pixels, 1).mean(1)

    model = APPEARANCES["mean_colour"](TrackingSettings())(wearing(RED))
    model.learn(wearing(BLUE), 0.25)
    assert model.mean == pytest.approx(0.25 * mean(wearing(BLUE)) + 0.75 * mean(wearing(RED)), abs=0.03)


def test_the_median_ignores_a_minority_of_strange_pixels():
    model = APPEARANCES["mixture"](TrackingSettings())(wearing(RED))
    sample = wearing(RED, seed=1)
    sample.foreground.planes[:, :, 60:64] = wearing(GREEN).foreground.planes[:, :, 60:64]
    assert model.distance(sample) < 0.15
    sample.foreground.planes[:, :, 60:72] = wearing(GREEN).foreground.planes[:, :, 60:72]
    assert model.distance(sample) > 0.8


def test_the_median_mahalanobis_distance_agrees_with_scipy():
    prepare(mixture, swatches)
    components = np.array([[0.5, 10, 20, 4, 1, 2], [0.5, 16, 18, 2, -1, 3]], float)
    colours = np.random.default_rng(0).normal([3, 13, 19], [1, 4, 3], (31, 3)).astype(np.float32)
    distances = [
        cdist(colours, [[3.5, x, y]], "mahalanobis", VI=np.linalg.inv([[0.25, 0, 0], [0, xx, xy], [0, xy, yy]]))
        for _, x, y, xx, xy, yy in components
    ]
    found = swatches.median_distance(components, 3.5, 0.5, colours[:, 0].copy(), colours[:, 1:].copy())
    assert found == pytest.approx(np.median(np.min(distances, axis=0)))
