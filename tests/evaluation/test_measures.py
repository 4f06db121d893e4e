from dataclasses import astuple

import numpy as np
import pytest
from scipy import stats

from roomtrack.errors import RoomtrackError
from roomtrack.evaluation.boxes import MAX_IDS, score_boxes
from roomtrack.evaluation.masks import MaskTally
from roomtrack.evaluation.smoothness import smoothness_of_masks, smoothness_of_tracks
from roomtrack.evaluation.tracks import Tracks
from roomtrack.model import Box, Person


def tracks(*paths):
    """Each path is an id, its frames, the left of its box and, optionally, a confidence."""
    rows = [(frame, who, left, 0, 10, 20, *(rest or [1])) for who, frames, left, *rest in paths for frame in frames]
    return Tracks.from_rows(np.array(rows, float).reshape(-1, 7))


ALL, EARLY, LATE = range(1, 21), range(1, 11), range(11, 21)
TWO = tracks((1, ALL, 0), (2, ALL, 50))


def test_perfect_tracks_score_full_marks_whatever_their_ids():
    scores = score_boxes(TWO, tracks((70, ALL, 0), (3, ALL, 50)))
    assert (scores.hota, scores.idf1, scores.mota, scores.switches) == pytest.approx((100, 100, 100, 0))


def test_a_swap_halfway_gives_the_textbook_figures():
    scores = score_boxes(TWO, tracks((1, EARLY, 0), (2, EARLY, 50), (2, LATE, 0), (1, LATE, 50)))
    assert (scores.hota, scores.idf1, scores.mota, scores.switches) == pytest.approx((100 / 3**0.5, 50, 95, 2))


def test_no_tracks_score_nothing():
    scores = score_boxes(TWO, tracks())
    assert (scores.hota, scores.idf1, scores.mota, scores.missed_boxes) == (0, 0, 0, 40)


def test_boxes_in_an_empty_room_are_false():
    assert score_boxes(tracks((1, LATE, 0)), tracks((1, ALL, 0))).false_boxes == 10


def test_someone_not_scored_is_neither_missed_nor_false():
    truth = tracks((1, ALL, 0), (2, ALL, 3, 0))
    assert score_boxes(truth, tracks((1, ALL, 0))).mota == 100
    assert score_boxes(truth, tracks((1, ALL, 0), (2, ALL, 5))).mota == 100


def test_sparse_truth_is_scored_on_its_own_frames():
    truth, found = tracks((1, range(3, 21, 4), 0)), tracks((1, ALL, 0))
    assert (score_boxes(truth, found).every, score_boxes(truth, found).mota) == (4, 100)
    assert score_boxes(truth, found, every=1).false_boxes == 15


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        (tracks(), "no boxes"),
        (tracks(*((who, [who], 0) for who in range(1, MAX_IDS + 1))), "ids, over the limit"),
        (tracks(*((who, [1], 0) for who in range(600))), "600 boxes, over the limit"),
    ],
)
def test_truth_that_cannot_be_scored_is_refused(truth, message):
    with pytest.raises(RoomtrackError, match=message):
        score_boxes(truth, TWO)


def test_results_in_memory_become_tracks():
    found = Tracks.from_people([[], [Person(4, Box(1, 2, 3, 4))]])
    assert (found.frames.tolist(), found.ids.tolist(), found.boxes.tolist()) == ([2], [4], [[1, 2, 3, 4]])


def test_mask_measures_match_a_count_by_eye():
    truth, found = np.zeros((2, 10, 11), np.uint8)
    truth[:, 10] = 128
    truth[:4, :5], truth[0, 0] = 255, 0  # 19 pixels in a box of 20
    found[:3, :5] = found[9, 6:] = 255  # 14 right; 1 wrong in the box and 4 outside; 1 not scored
    tally = MaskTally()
    tally.add(truth, found)
    tally.add(np.full_like(truth, 128), found)
    tally.add(np.zeros_like(truth), np.zeros((5, 5), np.uint8))
    scores = tally.scores()
    assert (scores.f, scores.foreground_found, scores.frames) == pytest.approx((1400 / 19, 1400 / 19, 2))
    assert astuple(scores.picture) == pytest.approx((95, 2.5, 2.5))
    assert astuple(scores.box) == pytest.approx((70, 5, 25))


def test_a_true_mask_with_stray_values_is_refused():
    with pytest.raises(RoomtrackError, match="value 254"):
        MaskTally().add(np.full((4, 4), 254, np.uint8), np.zeros((4, 4), np.uint8))


def path_through(centres):
    return Tracks.from_people([[Person(1, Box(x, y, 0, 0))] for x, y in centres])


def within_prediction_interval(values):
    line = stats.linregress([0, 1, 2], values[:3])
    sigma = np.linalg.norm(values[:3] - line.intercept - line.slope * np.arange(3))
    return abs(values[3] - line.intercept - 3 * line.slope) <= 12.71 * sigma * np.sqrt(1 + 1 / 3 + 4 / 2)


def test_smoothness_agrees_with_a_regression():
    centres = np.random.default_rng(0).standard_cauchy((200, 2))
    expected = [100 * np.mean([within_prediction_interval(v[n : n + 4]) for n in range(197)]) for v in centres.T]
    assert astuple(smoothness_of_tracks(path_through(centres)))[:2] == pytest.approx(expected)


def test_random_positions_pass_as_often_as_the_warning_says():
    centres = np.random.default_rng(0).normal(size=(5000, 2))
    assert smoothness_of_tracks(path_through(centres)).overall == pytest.approx(95, abs=1)


def test_smoothness_does_not_predict_across_gaps_or_people():
    scores = smoothness_of_tracks(tracks((1, range(1, 6), 0), (1, range(7, 11), 90), (2, range(11, 15), 30)))
    assert (scores.overall, scores.predictions) == (100, 4)


def test_a_jump_in_a_mask_is_not_smooth():
    masks = np.zeros((6, 4, 20), np.uint8)
    masks[range(1, 6), 2, [1, 2, 3, 4, 15]] = 255
    assert astuple(smoothness_of_masks(masks))[:4] == (50, 100, 75, 2)
