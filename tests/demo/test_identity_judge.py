from benchmarks.identities import Sighting, occlusions, switches
from roomtrack.drivers.demo import TruePerson


def crossing(who, other, ids, visible):
    """A second alone, a second in touch with `other`, and a second alone again, with an id for each."""
    alone, touching = (TruePerson(who, (0, 0, 1, 1), visible, (0, 0), True, others) for others in ((), (other,)))
    return [Sighting(n / 10, touching if n // 10 == 1 else alone, ids[n // 10]) for n in range(30)]


def judge(front_ids, back_ids, back_visible=0.2):
    return occlusions({1: crossing(1, 2, front_ids, 1.0), 2: crossing(2, 1, back_ids, back_visible)})


def test_an_occlusion_is_right_only_if_both_come_out_as_they_went_in():
    assert judge((5, 5, 5), (6, None, 6)) == [True]
    assert judge((5, 5, 6), (6, 6, 5)) == [False]
    assert judge((5, 5, 7), (6, 6, 6)) == [False]
    assert judge((5, 5, 5), (None, None, None)) == [False]


def test_a_brush_is_not_an_occlusion():
    assert judge((5, 5, 5), (6, 6, 6), back_visible=0.9) == []


def test_losing_someone_for_a_while_is_not_a_switch():
    assert [switches(crossing(1, 2, ids, 1.0)) for ids in ((5, None, 5), (5, 6, 5))] == [0, 2]
