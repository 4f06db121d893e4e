import pytest

from roomtrack import PersonState
from tests.scenarios.replay import FORGET_S, NOTICE_S, Replay
from tests.scenarios.telling_apart import ENCOUNTERS


@pytest.mark.parametrize("name", [*ENCOUNTERS, "takes_off_a_jersey"])
def test_two_who_pass_or_meet_keep_their_ids(name):
    replay = Replay(name)
    assert sorted([replay.ids(1), replay.ids(2)]) == [[1], [2]]
    assert replay.miscounts() == {}


@pytest.mark.parametrize("name", ["two_enter_together", "two_enter_together_from_overhead", "two_walk_side_by_side"])
def test_two_together_each_have_a_box(name):
    replay = Replay(name)
    assert replay.miscounts() == {}
    assert (replay.without_a_box(1), replay.without_a_box(2)) == ([], [])


@pytest.mark.parametrize("name", ["belt_matches_the_wall", "table_hides_the_waist"])
def test_someone_seen_in_two_pieces_has_one_box(name):
    replay = Replay(name)
    assert replay.miscounts() == {}
    assert replay.without_a_box(1) == []
    # Either piece alone is about half as tall.
    cut = [now.time for now in replay.due(1) if now.matched[1].box.height < 0.7 * now.truth[1].box[3]]
    assert cut == []


@pytest.mark.parametrize(
    "name", ["leaves_at_the_border", "leaves_by_a_drawn_door", "leaves_by_a_door_that_another_entered_by"]
)
def test_someone_who_leaves_is_gone_within_two_seconds(name):
    assert Replay(name).miscounts() == {}


def out_of_sight(replay):
    (span,) = replay.spans(lambda now: 1 in now.truth and now.truth[1].inside and not now.truth[1].visible)
    return span


def not_just_one_hidden(now):
    return [person.state for person in now.people] != [PersonState.HIDDEN]


def test_someone_behind_the_sofa_is_present_and_hidden():
    replay = Replay("ducks_behind_the_sofa")
    from_s, to_s = out_of_sight(replay)
    assert replay.spans(not_just_one_hidden, from_s + NOTICE_S, to_s) == []
    assert replay.miscounts() == {}
    assert replay.ids(1) == [1]


def test_someone_hidden_is_kept_for_the_set_time_only():
    replay = Replay("ducks_for_too_long")
    from_s, to_s = out_of_sight(replay)
    limit_s = from_s + replay.config.people.hidden_s
    assert replay.spans(not_just_one_hidden, from_s + NOTICE_S, limit_s - 1) == []
    assert replay.spans(lambda now: now.people, limit_s + FORGET_S, to_s) == []


@pytest.mark.parametrize("name", ["returns_after_a_minute", "returns_under_a_warmer_lamp"])
def test_someone_who_returns_has_their_id_back(name):
    replay = Replay(name)
    assert replay.miscounts() == {}
    assert replay.ids(1) == [1]


def test_a_stranger_who_enters_as_another_leaves_has_a_new_id():
    replay = Replay("stranger_enters_as_another_leaves")
    assert (replay.ids(1), replay.ids(2)) == ([1], [2])


def test_someone_who_returns_in_front_of_another_has_their_own_id_at_once():
    replay = Replay("returns_in_front_of_someone_at_the_side")
    assert (replay.ids(1), replay.ids(2)) == ([1], [2])


@pytest.mark.parametrize("name", ["four_wander_under_the_camera", "twenty_wander"])
def test_a_group_that_wanders_is_counted_to_within_a_tenth(name):
    moments = Replay(name).moments
    inside = [sum(person.inside for person in now.truth.values()) for now in moments]
    errors = [
        max(least - len(now.people), len(now.people) - len(now.truth), 0)
        for least, now in zip(inside, moments, strict=True)
    ]
    assert sum(errors) < 0.1 * sum(len(now.truth) for now in moments)


def test_the_demo_gives_three_people_three_ids():
    replay = Replay("tour")
    assert {person.id for now in replay.moments for person in now.people} == {1, 2, 3}
    assert sorted(replay.ids(who) for who in (1, 2, 3)) == [[1], [2], [3]]
