import math

import pytest

from roomtrack import RoomtrackError
from roomtrack.detection.schedule import NO_LOOK
from roomtrack.tracking.matching import confidence
from roomtrack.tracking.thesis.clusters import GroupPixels
from roomtrack.tracking.thesis.groups import find_groups, find_splits, predict_occlusions
from roomtrack.tracking.thesis.records import SizeRecord, feature_distance
from roomtrack.tracking.thesis.voting import count_votes, list_counts, match_clusters
from tests.tracking_methods.figures import BLUE, GREEN, RED, STEP_S, YELLOW, Figure, Stage, foreground, settings

MATCHERS = ["matcher=looks", "matcher=features"]


def swap(scene, first, second):
    ours, theirs = first.identity, second.identity
    scene.assign(first, theirs)
    scene.assign(second, ours)


def test_both_confidence_measures():
    distances = {0: [0.1, 0.5, 0.4], 1: [0.3, 0.2, 0.9], 2: [0.6, 0.7, 0.8]}
    assert confidence(distances, 0, 0) == pytest.approx((1 - (0.1 / 1.0 + 0.1 / 1.0) / 2, 0.1 - 0.3))
    assert confidence(distances, 2, 2) == pytest.approx((1 - (0.8 / 2.1 + 0.8 / 2.1) / 2, 0.8 - 0.4))
    assert confidence({0: [0.0, 0.0]}, 0, 0) == (1, 0)


def just_crossed(*overrides, clothes=(RED, BLUE)):
    stage = Stage(*overrides)
    figures = stage.walk([Figure(clothes[0], 30, 44, 14, 40), Figure(clothes[1], 130)], [1, -1], 40)
    ids = stage.ids(figures)
    return stage, stage.walk(figures, [1, -1], 19), ids


@pytest.mark.parametrize("matcher", MATCHERS)
def test_a_provisional_mistake_is_put_right_and_then_final(matcher):
    stage, figures, ids = just_crossed(matcher)
    swap(stage.scene, *stage.scene.tracks)
    figures = stage.walk(figures, [1, -1], 35)
    assert stage.ids(figures) == ids
    for track in stage.scene.tracks:
        assert track.match.share > 0.7
        assert track.match.margin < -0.2
        assert track.rivals == []


@pytest.mark.parametrize("matcher", MATCHERS)
def test_ids_stay_provisional_for_the_set_time(matcher):
    stage, figures, _ = just_crossed(matcher, "provisional_s=5")
    stage.walk(figures, [1, -1], 35)
    assert all(track.rivals for track in stage.scene.tracks)


@pytest.mark.parametrize(("weights", "put_right"), [("[0.4, 0.1, 0.25, 0.25]", True), ("[1, 0, 0, 0]", False)])
def test_size_and_feet_tell_apart_two_dressed_alike(weights, put_right):
    stage, figures, ids = just_crossed("matcher=features", f"weights_all_occluded={weights}", clothes=(RED, RED))
    figures = stage.walk(figures, [1, -1], 2)
    if stage.ids(figures) == ids:
        swap(stage.scene, *stage.scene.tracks)
    assert (stage.ids(stage.walk(figures, [1, -1], 30)) == ids) is put_right


@pytest.mark.parametrize(("onlookers", "margin"), [(0, 0), (1, -0.5)])
def test_the_other_weights_apply_when_someone_stayed_clear(onlookers, margin):
    stage = Stage("matcher=features", "weights_all_occluded=[0, 0, 0, 1]", "weights_some_occluded=[1, 0, 0, 0]")
    figures = [Figure(RED, 30), Figure(BLUE, 110), *[Figure(GREEN, 140)] * onlookers]
    figures = stage.walk(figures, [1, -1, 0.4][: len(figures)], 65)
    assert margin - 0.5 <= stage.track_at(figures[0]).match.margin <= margin + 0.01
    assert onlookers or stage.track_at(figures[0]).match.margin > -0.05


def test_the_distance_is_a_weighted_euclidean_norm():
    stage = Stage()
    stage.walk([Figure(RED, 30), Figure(BLUE, 100, 60, 20, 60)], [1, 1], 20)
    body, person = stage.scene.tracks
    record, weights = SizeRecord.of(person, 0.0), (0.4, 0.1, 0.25, 0.25)
    parts = [feature_distance(body.sample, person, record, [axis == n for n in range(4)], 0.0) for axis in range(4)]
    assert min(parts) > 0.2
    expected = math.sqrt(sum(weight * part**2 for weight, part in zip(weights, parts, strict=True)))
    assert feature_distance(body.sample, person, record, weights, 0.0) == pytest.approx(expected)


def test_weights_of_nothing_are_refused():
    with pytest.raises(RoomtrackError, match="needs a weight above 0"):
        settings("weights_all_occluded=[0, 0, 0, 0]")


def test_occlusions_are_predicted_largest_first_and_explain_who_vanishes():
    stage = Stage()
    figures = stage.walk([Figure(RED, 20), Figure(BLUE, 70), Figure(GREEN, 123)], [1, 0.5, -1], 20)
    red, blue, green = people = [stage.track_at(figure) for figure in figures]
    assert predict_occlusions(people, 0.04, 0.05) == []
    assert predict_occlusions(people, 0.04, 0.5) == [(blue, green), (red, blue)]
    assert predict_occlusions(people, 0.5, 0) == [(blue, green)]
    green.shown.area = 0
    assert find_groups(people, []) == [[red], [blue]]
    assert find_groups(people, [(blue, green), (red, green)]) == [[red], [blue, green]]


def test_someone_who_passes_between_groups_puts_both_in_question():
    before = [["a", "b"], ["c", "d"], ["e"]]
    assert find_splits(before, before) == []
    assert find_splits(before, [["a", "b", "c", "d"], ["e"]]) == []
    assert find_splits(before, [["a"], ["b", "c", "d"], ["e"]]) == [[["a"], ["b", "c", "d"]]]


@pytest.mark.parametrize("likeliest", [(2, 2), (4, 1), (1, 2, 2), (3, 1, 2, 2)])
def test_hypotheses_are_those_that_equation_7_6_counts_up_to_the_bound(likeliest):
    found = list_counts(likeliest, 1000)
    assert len(set(found)) == len(found) == math.comb(sum(likeliest) - 1, len(likeliest) - 1)
    assert list_counts(likeliest, 2) == found[:2]
    assert len(list_counts((20,) * 10, 6)) == 6


def test_the_votes():
    clear = match_clusters((2, 1), [[0.1, 0.9, 0.9], [0.9, 0.1, 0.9], [0.9, 0.9, 0.1]])
    vague = match_clusters((1, 2), [[0.3, 0.4, 0.9], [0.9, 0.5, 0.2], [0.9, 0.9, 0.1]])
    assert (clear.blobs, vague.blobs) == ((0, 0, 1), (0, 1, 1))
    assert count_votes([clear, vague], [200, 100]) == pytest.approx([0.6 + 0.4 + 1 + 2 / 3 + 0.9, 2 / 3 + 0.6])


def four_in_a_row(*overrides):
    stage = Stage("matcher=features", *overrides)
    figures = [Figure(RED, 10), Figure(BLUE, 55), Figure(GREEN, 115), Figure(YELLOW, 160)]
    figures = stage.walk(figures, [1.35, 0.55, -0.6, -1.4], 20)
    ids = stage.ids(figures)
    return stage, stage.walk(figures, [1.35, 0.55, -0.6, -1.4], 20), ids


def test_k_means_finds_each_person_in_a_group():
    stage, figures, _ = four_in_a_row()
    samples = GroupPixels(stage.scene, stage.scene.tracks).divide(4)
    for sample, figure in zip(samples, figures, strict=True):
        assert sample.edges == pytest.approx(figure.edges, abs=4)


@pytest.mark.parametrize(("most", "put_right"), [(6, True), (0, False)])
def test_the_vote_says_who_is_in_which_pair_when_four_split_in_two(most, put_right):
    stage, figures, ids = four_in_a_row(f"most_hypotheses={most}")
    swap(stage.scene, stage.track_at(figures[0]), stage.track_at(figures[3]))
    for track in stage.scene.tracks:
        track.rivals[:] = [other for other in stage.scene.tracks if other is not track]
    apart = [figure._replace(left=figure.left + step) for figure, step in zip(figures, [-2, -2, 2, 2], strict=True)]
    stage.tracker.follow(foreground(*apart), STEP_S, NO_LOOK)  # With no look, so that the usual assignment is not due.
    on_the_left = {track.identity.id for track in stage.scene.tracks if track.x < 92}
    assert (on_the_left == set(ids[:2])) is put_right
