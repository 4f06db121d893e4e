"""The life cycle by itself: detections are scripted, and the picture shows only what a test paints on it."""

import numpy as np
import pytest

from roomtrack import Config, Frame, PersonState, Signal, Tracker
from roomtrack.drivers.memory import Memory

RATE_HZ = 10
ROOM = np.random.default_rng(0).integers(100, 125, (144, 192, 3), np.uint8)
RED, BLUE = (40, 40, 200), (200, 90, 30)


def standing(left, score=0.9, top=40, width=24, height=64):
    return left, top, width, height, score


class Script:
    def __init__(self, **settings):
        self.tracker, self.frame, self.events = Tracker(Config(**settings)), 0, []
        self.play(1, lambda share: [])

    def play(self, seconds, detections, painted=lambda share: []):
        """Both take the share of the time that has passed. `painted` gives boxes and their colours."""
        results, count = [], round(seconds * RATE_HZ)
        for step in range(count):
            image = ROOM.copy()
            for (left, top, width, height, _), colour in painted(step / count):
                image[round(top) : round(top + height), max(round(left), 0) : round(left + width)] = colour
            results.append(self.tracker.update(image, self.frame / RATE_HZ, detections(step / count)))
            self.events += [
                f"{event.type} {event.person}" for event in results[-1].events if "occlusion" not in event.type
            ]
            self.frame += 1
        return results

    def walk(self, start, stop, score=0.9, colour=RED, seconds=2, **shape):
        def box(share):
            return standing(start + share * (stop - start), score, **shape)

        return self.play(seconds, lambda share: [box(share)], lambda share: [(box(share), colour)])


def counts(results):
    return {len(result.people) for result in results}


def test_a_sure_detection_is_a_person_within_a_second_even_if_nothing_moves():
    results = Script().play(3, lambda share: [standing(80)])
    assert counts(results[RATE_HZ:]) == {1}
    assert results[-1].people[0].box == pytest.approx(standing(80)[:4], abs=0.5)


def test_one_stray_detection_is_nobody():
    script = Script()
    assert counts(script.play(3, lambda share: [standing(80, 0.7)] * (share == 0.5))) == {0}
    assert script.events == []


def test_a_still_thing_with_a_middling_score_never_becomes_a_person():
    assert counts(Script().play(120, lambda share: [standing(80, 0.45)])) == {0}


def test_a_poster_that_only_just_passes_is_given_up_and_stays_given_up():
    score = Config().detector.threshold + 0.05
    results = Script().play(400, lambda share: [standing(80, score)])
    assert counts(results[: 20 * RATE_HZ]) == {0, 1}
    assert counts(results[200 * RATE_HZ :]) == {0}


def test_a_score_just_under_the_threshold_is_enough_for_someone_upright_who_travels_but_not_for_a_pet():
    score = Config().detector.threshold - 0.12
    assert counts(Script().walk(20, 140, score, seconds=6)[-5:]) == {1}
    assert counts(Script().walk(20, 140, score, seconds=6, top=110, width=30, height=18)) == {0}


def test_the_mask_carries_a_box_between_detections():
    script = Script()
    script.walk(20, 60)
    results = script.play(1, lambda share: None, lambda share: [(standing(60 - 30 * share), RED)])
    assert results[-1].people[0].box.left == pytest.approx(33, abs=3)


def test_someone_who_walked_in_and_rests_is_held_by_the_mask_when_the_detector_loses_them():
    script = Script()
    script.walk(20, 90)
    results = script.play(300, lambda share: [], lambda share: [(standing(90), RED)])
    assert {person.id for result in results for person in result.people} == counts(results) == {1}


def test_someone_who_falls_and_writhes_is_held_by_the_mask_when_the_detector_loses_them():
    script = Script()
    script.walk(20, 90)
    results = script.play(
        6, lambda share: [], lambda share: [(standing(80 + 8 * np.sin(40 * share), top=70, width=56, height=30), RED)]
    )
    assert {person.id for result in results for person in result.people} == counts(results) == {1}


def test_the_track_of_someone_who_has_gone_does_not_settle_on_furniture_with_a_middling_score():
    script = Script()
    script.walk(20, 90)
    assert counts(script.play(30, lambda share: [standing(94, 0.45)])[10 * RATE_HZ :]) == {0}


def test_a_false_track_does_not_keep_itself_alive_by_freezing_the_background():
    script, score = Script(), Config().detector.threshold + 0.05
    for step in range(30):
        if script.walk(20 + 2 * step, 22 + 2 * step, score, seconds=0.1)[-1].people:
            break
    else:
        pytest.fail("the thing should have been taken for a person")
    results = script.play(30, lambda share: [], lambda share: [(standing(20 + 2 * step), RED)])
    assert counts(results[3 * RATE_HZ :]) == {0}
    assert not results[-1].mask.any()


def test_a_second_box_on_one_body_is_nobody():
    def boxes(share):
        return [standing(20 + 100 * share), standing(22 + 100 * share, 0.6, width=20, height=30)]

    assert counts(Script().play(6, boxes, lambda share: [(boxes(share)[0], RED)])[RATE_HZ:]) == {1}


def test_a_track_that_turns_out_to_be_two_splits():
    script = Script()
    script.walk(40, 80, width=36)

    def boxes(share):
        return [standing(80 - 30 * share), standing(92 + 30 * share)]

    results = script.play(3, boxes, lambda share: list(zip(boxes(share), (RED, BLUE), strict=True)))
    assert counts(results[2 * RATE_HZ :]) == {2}
    assert script.events == ["entered 1", "entered 2"]


def test_someone_who_leaves_at_the_border_is_gone_at_once_and_returns_with_no_other_id_on_the_way():
    script = Script()
    script.walk(100, -22, seconds=4)
    assert counts(script.play(10, lambda share: [])[RATE_HZ:]) == {0}
    script.walk(186, 100, seconds=4)
    assert script.events == ["entered 1", "left 1", "returned 1"]


def test_a_stranger_has_a_new_id():
    script = Script()
    script.walk(100, -22, seconds=4)
    script.play(5, lambda share: [])
    script.walk(-18, 100, colour=BLUE, seconds=4)
    assert script.events == ["entered 1", "left 1", "entered 2"]


def test_a_lookalike_across_the_room_does_not_get_the_id_of_someone_who_has_just_gone_out_of_sight():
    script = Script()
    script.walk(20, 150, seconds=4)
    results = script.play(2, lambda share: [standing(10)], lambda share: [(standing(10), RED)])
    assert [person.id for person in results[-1].people if person.box.left < 20] == [2]


def test_someone_whose_box_went_off_with_a_passer_by_gets_their_id_back():
    script = Script()
    script.walk(20, 80, seconds=3)

    def passer(share):
        return standing(80 + 50 * share)

    script.play(
        2,
        lambda share: [passer(share)] + [standing(80)] * (share > 0.25),
        lambda share: [(standing(80), RED), (passer(share), BLUE)],
    )
    both = [standing(80), standing(130)]
    people = script.play(1, lambda share: both, lambda share: list(zip(both, (RED, BLUE), strict=True)))[-1].people
    assert [(person.id, round(person.box.left, -1)) for person in people] == [(1, 80), (2, 130)]


@pytest.mark.parametrize(("score", "count"), [(0.35, 1), (0.15, 0)])
def test_a_sleeper_whom_the_last_run_knew_is_held_by_a_weak_detection_but_not_by_a_trace(score, count):
    tracker, box = Tracker(), standing(80, score)
    memory = Memory(people={7: (80 / 192, 40 / 144, 104 / 192, 104 / 144)})
    for step in range(60 * RATE_HZ):
        result = tracker.process(Frame(ROOM, step / RATE_HZ, detections=[box], memory=None if step else memory))
    assert [person.id for person in result.people] == [7] * count


def test_someone_who_ducks_is_hidden_for_the_set_time():
    def sinking(share):
        return standing(100, top=40 + 50 * share, height=64 - 50 * share)

    script = Script(people={"hidden_s": 8})
    script.walk(20, 100)
    script.play(1.5, lambda share: [standing(100)], lambda share: [(standing(100), RED)])
    script.play(1, lambda share: [sinking(share)], lambda share: [(sinking(share), RED)])
    results = script.play(12, lambda share: [])
    assert {person.state for result in results[RATE_HZ : 7 * RATE_HZ] for person in result.people} == {
        PersonState.HIDDEN
    }
    assert (counts(results[: 7 * RATE_HZ]), counts(results[9 * RATE_HZ :])) == ({1}, {0})


def test_nobody_is_first_found_in_an_ignored_area():
    script = Script(scene={"ignore": [[[0.3, 0], [0.7, 0], [0.7, 1], [0.3, 1]]]})
    assert counts(script.play(3, lambda share: [standing(84)])) == {0}


def test_a_picture_too_dark_to_judge_is_unknown_and_people_outlast_it():
    script = Script()
    script.walk(20, 90)
    for step in range(100):
        dark = script.tracker.update(ROOM // 50, 3 + step / RATE_HZ)
        assert (dark.signal, dark.room.count) == (Signal.TOO_DARK, None)
    script.frame += 100
    assert [person.id for person in script.walk(90, 120)[-1].people] == [1]


def test_the_explanation_has_the_detections_and_each_tracks_belief():
    script = Script()
    script.tracker.explain = True
    why = script.play(2, lambda share: [standing(20), standing(120, 0.2)])[-1].explanation
    assert np.allclose(why.detections, [standing(20), standing(120, 0.2)])
    assert [(belief.id, belief.chance > 0.99) for belief in why.beliefs] == [(1, True)]
