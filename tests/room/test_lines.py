import pytest

from roomtrack.model import PersonState
from tests.support.scripted_room import DOOR, ScriptedRoom, person

LEFT, RIGHT = (100, 200), (300, 200)


@pytest.fixture(params=[5, 25], ids=lambda rate_hz: f"{rate_hz} Hz")
def room(request):
    return ScriptedRoom(request.param, room={"lines": [DOOR]})


def totals(room):
    return room.wait(1).room.lines["door"]


def test_crossings_are_counted_by_direction(room):
    room.walk(9, {1: [LEFT, RIGHT, LEFT, RIGHT]})
    assert totals(room) == (2, 1)
    crossings = [(event.person, event.line, event.direction) for event in room.events if event.line]
    assert crossings == [(1, "door", "in"), (1, "door", "out"), (1, "door", "in")]


def test_in_is_down_the_picture_for_a_line_drawn_left_to_right():
    room = ScriptedRoom(room={"lines": [DOOR | {"points": [[0.2, 0.7], [0.6, 0.7]]}]})
    room.walk(2, {1: [(150, 180), (150, 240)]})
    assert totals(room) == (1, 0)


def test_wavering_on_the_line_is_no_count(room):
    room.walk(14, {1: [LEFT, *[(182, 200), (218, 200)] * 6, LEFT]})
    assert totals(room) == (0, 0)


def test_wavering_and_then_going_on_is_one_count(room):
    room.walk(14, {1: [LEFT, *[(182, 200), (218, 200)] * 6, RIGHT]})
    assert totals(room) == (1, 0)


def test_a_smaller_margin_counts_a_smaller_step():
    room = ScriptedRoom(room={"lines": [DOOR], "line_margin": 0.1})
    room.walk(4, {1: [LEFT, (218, 200), (218, 200), LEFT]})
    assert totals(room) == (1, 1)


@pytest.mark.parametrize("y", [140, 280])
def test_passing_the_end_is_no_count(room, y):
    room.walk(6, {1: [LEFT, (150, y), (250, y), RIGHT]})
    assert totals(room) == (0, 0)


def test_stepping_over_and_back_round_the_end_is_no_count(room):
    room.walk(8, {1: [LEFT, (210, 250), (210, 285), (100, 285)]})
    assert totals(room) == (0, 0)


def test_blobs_that_flicker_on_both_sides_are_no_count(room):
    for identity in range(1, 21):
        room.walk(0.4, {identity: [(170 + 60 * (identity % 2), 200)]})
    assert totals(room) == (0, 0)


def test_one_id_that_flickers_between_far_sides_is_no_count(room):
    for turn in range(10):
        room.walk(1, {1: [(LEFT, RIGHT)[turn % 2]]})
    assert totals(room) == (0, 0)


def test_one_id_that_flickers_quickly_between_near_sides_is_no_count(room):
    for turn in range(21):
        room.walk(0.2, {1: [(175 + 50 * (turn % 2), 200)]})
    assert totals(room) == (0, 0)


def test_two_who_pass_each_other_on_the_line_both_count(room):
    room.walk(3, {1: [LEFT, RIGHT], 2: [RIGHT, LEFT]})
    assert totals(room) == (1, 1)


def test_two_side_by_side_both_count(room):
    room.walk(3, {1: [LEFT, RIGHT], 2: [(105, 206), (305, 206)]})
    assert totals(room) == (2, 0)


@pytest.mark.parametrize("apart_px", [25, 50])
def test_ids_exchanged_across_the_line_are_no_count(room, apart_px):
    left, right = (200 - apart_px, 200), (200 + apart_px, 200)
    room.walk(4, {1: [LEFT, (190, 200), left], 2: [RIGHT, (210, 200), right]})
    room.walk(2, {2: [left, LEFT], 1: [right, RIGHT]})
    assert totals(room) == (0, 0)


def test_an_exchange_just_after_crossing_loses_no_count(room):
    room.walk(2, {1: [LEFT, (215, 200)], 2: [RIGHT, (185, 200)]})
    room.walk(2, {2: [(220, 200), RIGHT], 1: [(180, 200), LEFT]})
    assert totals(room) == (1, 1)


def test_an_id_that_changes_on_the_line_loses_no_count(room):
    room.walk(2, {5: [LEFT, (199, 200)]})
    room.walk(2, {2: [(203, 200), RIGHT]})
    assert totals(room) == (1, 0)


def test_leaving_through_a_door_just_past_the_line_counts(room):
    room.walk(2, {1: [LEFT, (210, 200)]})
    room.walk(1, {1: [(210, 200)]}, state=PersonState.HIDDEN)
    assert totals(room) == (1, 0)
    assert [event.type for event in room.events] == ["entered", "line_crossed", "left"]


def test_crossing_behind_a_pillar_counts(room):
    room.walk(1, {1: [LEFT, (150, 200)]})
    room.walk(1, {1: [(150, 200)]}, state=PersonState.HIDDEN)
    room.walk(1, {1: [(260, 200), RIGHT]})
    assert totals(room) == (1, 0)


def test_a_hidden_box_that_coasts_over_the_line_is_no_count(room):
    room.walk(1, {1: [LEFT, (190, 200)]})
    room.walk(1, {1: [(190, 200), (260, 200)]}, state=PersonState.HIDDEN)
    room.walk(1, {1: [(190, 200), LEFT]})
    assert totals(room) == (0, 0)


def test_leaving_on_one_side_and_returning_on_the_other_is_no_count(room):
    room.walk(1, {1: [LEFT]})
    room.wait(2)
    room.walk(1, {1: [RIGHT]})
    assert totals(room) == (0, 0)


def test_totals_survive_an_edit(room):
    room.walk(3, {1: [LEFT, RIGHT]})
    room.reconfigure(room={"lines": [DOOR | {"points": [[0.9, 0.9], [0.9, 0.5]]}]})
    assert room.show(person(1, *RIGHT)).room.lines == {"door": (1, 0)}
