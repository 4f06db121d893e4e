import time
from dataclasses import replace
from itertools import islice

import pytest

from roomtrack import RoomtrackError
from roomtrack.runtime import playback as playback_module
from roomtrack.runtime.feed import Feed
from roomtrack.runtime.playback import Playback
from tests.support.desktop import eventually
from tests.support.runs import FRAME_COUNT, Collector, Listed, finished, python_loop, rows, started


def test_a_paced_replay_takes_its_recorded_time():
    began = time.monotonic()
    assert len(list(Playback(Listed(rate_hz=100), 0.2, paced=True))) == 20
    assert time.monotonic() - began >= 0.19


def test_timestamps_that_jump_or_go_back_do_not_hold_up_a_replay():
    frames = [replace(Listed().frames[0], time=seconds) for seconds in (0, 1e6, 1e6, 5, -3)]
    assert finished(Playback(Listed(frames), paced=True)).health.frames == 5


def test_a_camera_stops_after_its_duration():
    assert 0 < len(list(Feed(Listed(live=True, wait_s=0.01), 0.3))) <= 30


def test_a_loop_carries_on_counting_and_tracks_each_lap_afresh():
    finished(Playback(Listed(), 2 * FRAME_COUNT / 25 - 0.01, paced=False, loop=True), output := Collector())
    assert [result.index for result in output.results] == list(range(2 * FRAME_COUNT))
    assert output.results[FRAME_COUNT].time == pytest.approx(FRAME_COUNT / 25)
    counts = [len(result.people) for result in output.results]
    assert counts[FRAME_COUNT - 1] > counts[FRAME_COUNT] == 0 < counts[-1]


def test_what_has_no_length_cannot_loop():
    with pytest.raises(RoomtrackError, match="cannot loop"):
        Playback(Listed(live=True), paced=False, loop=True)


def test_stepping_and_seeking_show_what_a_straight_replay_gives_and_write_each_frame_once():
    expected, playback, output = python_loop(Listed()), Playback(Listed(), paced=False), Collector()
    playback.pause(True)
    camera = started(playback, output)
    for move, position in [(121, 120), (1, 121), (-1, 120), (-30, 90), (-1000, 0), (1000, FRAME_COUNT - 1), (-9, 140)]:
        playback.skip(move)
        eventually(lambda position=position: camera.latest and camera.latest.result.index == position)
        assert camera.latest.result.people == expected[position].people
    playback.pause(False)
    assert camera.wait(30)
    assert rows(output.results) == rows(expected)


@pytest.mark.parametrize(("skips", "first"), [(True, 95), (False, 0)])
def test_a_far_seek_runs_up_to_its_frame(monkeypatch, skips, first):
    monkeypatch.setattr(playback_module, "RUN_UP_S", 1)
    playback = Playback(Listed(), paced=False)
    playback.skips = skips
    playback.seek(120)
    arrivals = list(islice(playback, 121 - first))
    assert [arrival.position for arrival in arrivals] == list(range(first, 121))
    assert [arrival.position for arrival in arrivals if arrival.shown] == [120]


def test_a_paused_replay_can_be_stopped():
    playback = Playback(Listed(), paced=True)
    playback.pause(True)
    camera = started(playback)
    camera.stop()
    assert camera.wait(10)
    assert camera.health.frames == 0
