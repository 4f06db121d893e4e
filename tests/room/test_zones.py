import pytest
from pydantic import ValidationError

from tests.support.scripted_room import DOOR, SOFA, ScriptedRoom, person


def zone_events(room):
    return [event.type for event in room.events if event.zone]


@pytest.mark.parametrize("rate_hz", [5, 12.5, 25])
def test_a_stay_is_counted_and_timed(rate_hz):
    room = ScriptedRoom(rate_hz, room={"zones": [SOFA]})
    room.walk(1, {1: [(200, 200), (101, 200)]})
    result = room.walk(10, {1: [(90, 200)], 2: [(300, 200)]})
    assert result.room.zones == {"sofa": 1}
    assert [each.zones for each in result.people] == [{"sofa": pytest.approx(10, abs=0.25)}, {}]
    assert room.walk(2, {1: [(110, 200), (250, 200)]}).room.zones == {"sofa": 0}
    assert zone_events(room) == ["zone_entered", "zone_left"]
    assert next(event.dwell_s for event in room.events if event.type == "zone_left") == pytest.approx(10, abs=0.25)


def test_it_is_judged_at_the_feet():
    room = ScriptedRoom(room={"zones": [{"name": "far", "points": [[0, 0], [1, 0], [1, 0.6], [0, 0.6]]}]})
    assert room.walk(1, {1: [(50, 190)]}).room.zones == {"far": 0}


def test_the_notch_of_an_l_shape_is_outside():
    shape = [[0, 0.4], [0.3, 0.4], [0.3, 0.8], [1, 0.8], [1, 1], [0, 1]]
    room = ScriptedRoom(room={"zones": [{"name": "l", "points": shape}]})
    assert [each.zones != {} for each in room.walk(1, {1: [(300, 200)], 2: [(300, 280)]}).people] == [False, True]


def test_feet_below_the_picture_are_in_a_zone_drawn_to_its_border():
    assert ScriptedRoom(room={"zones": [SOFA]}).walk(1, {1: [(-5, 340)]}).room.zones == {"sofa": 1}


@pytest.mark.parametrize(("margin", "entries"), [(0.08, 1), (0, 5)])
def test_swaying_at_the_edge_is_one_stay(margin, entries):
    room = ScriptedRoom(room={"zones": [SOFA], "zone_margin": margin})
    room.walk(10, {1: [(94, 200), (106, 200)] * 5})
    assert zone_events(room).count("zone_entered") == entries


def test_a_box_that_jumps_for_a_moment_changes_nothing():
    room = ScriptedRoom(room={"zones": [SOFA]})
    for seconds, inside, outside in [(1, 1, 2), (0.2, 2, 1)] * 3:
        room.walk(seconds, {inside: [(50, 200)], outside: [(150, 200)]})
    assert zone_events(room) == ["zone_entered"]


def test_editing_zones_keeps_their_occupants_and_empties_a_removed_one():
    room = ScriptedRoom(room={"zones": [SOFA, SOFA | {"name": "old"}]})
    room.walk(2, {1: [(50, 200)]})
    room.reconfigure(room={"zones": [SOFA | {"points": [[0, 0], [1, 1], [0, 1]]}]})
    result = room.show(person(1, 50))
    assert result.room.zones == {"sofa": 1}
    assert result.people[0].zones["sofa"] == pytest.approx(2)
    assert [(event.type, event.zone) for event in result.events] == [("zone_left", "old")]


def test_zones_follow_a_source_that_changes_size():
    room = ScriptedRoom(room={"zones": [SOFA]})
    room.walk(1, {1: [(90, 200)]})
    room.size = (800, 600)
    assert room.walk(1, {1: [(180, 400)]}).room.zones == {"sofa": 1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"zones": [SOFA | {"name": "caf\u00e9"}, SOFA | {"name": "cafe\u0301 "}]}, "two are named"),
        ({"lines": [DOOR, DOOR]}, "two are named"),
        ({"zones": [SOFA | {"name": " "}]}, "not blank"),
        ({"zones": [SOFA | {"name": "a\nb"}]}, "one line"),
        ({"zones": [SOFA | {"points": [[0, 0], [0.5, 0.5], [1, 1]]}]}, "in a line"),
        ({"lines": [DOOR | {"points": [[0.5, 0.5], [0.5, 0.5]]}]}, "same point"),
    ],
)
def test_places_that_cannot_work_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        ScriptedRoom(room=settings)
