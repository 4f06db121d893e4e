import random
import threading
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
import tifffile

import roomtrack
from roomtrack import Config, RoomtrackError, Signal, Tracker
from roomtrack.config import with_values
from roomtrack.detection.schedule import FEEDBACK_LAG
from roomtrack.drivers.live.connection import Capture, Connection
from roomtrack.drivers.live.mailbox import CAPACITY
from roomtrack.drivers.live.source import LiveSource
from roomtrack.runtime import writer
from roomtrack.runtime.camera import FEWEST_SLOTS, Outcome
from roomtrack.runtime.feed import Feed
from roomtrack.runtime.playback import Playback
from roomtrack.view.terminal import summarise
from tests.drivers.support.clips import write_video
from tests.support.desktop import eventually
from tests.support.runs import FRAME_COUNT, Collector, Listed, finished, pictures, python_loop, rows, started


def unpaced(source, **options):
    """Takes the path of a paced replay, with both workers, but does not wait."""
    playback = Playback(source, paced=True, **options)
    playback._wait_for = lambda frame: None
    return playback


def test_overlapping_workers_give_the_python_loops_results_however_they_are_timed(monkeypatch):
    expected = python_loop(Listed())
    segment, track, chance = Tracker.segment, Tracker.track, random.Random(1)
    begun, tracked, leads = [], [], set()

    def slow_segment(tracker, frame):
        begun.append(frame.time)
        leads.add(len(begun) - len(tracked))
        time.sleep(chance.choice([0, 0, 0.001]))
        return segment(tracker, frame)

    def slow_track(tracker, segmented):
        time.sleep(chance.choice([0, 0, 0.002]))
        tracked.append(track(tracker, segmented))
        return tracked[-1]

    monkeypatch.setattr(Tracker, "segment", slow_segment)
    monkeypatch.setattr(Tracker, "track", slow_track)
    finished(unpaced(Listed()), output := Collector())
    assert max(leads) == FEEDBACK_LAG
    assert any(result.people for result in expected)
    for ours, theirs in zip(output.results, expected, strict=True):
        assert (ours.index, ours.people, ours.events) == (theirs.index, theirs.people, theirs.events)
        assert np.array_equal(ours.mask, theirs.mask)


def flat_out(source, cheap, **options):
    source.cheap = cheap
    return Playback(source, paced=False, **options)


@pytest.mark.parametrize("cheap", [False, True])
def test_a_source_may_change_size(cheap):
    frames = Listed().frames
    frames[100:] = [replace(frame, image=cv2.resize(frame.image, (640, 360))) for frame in frames[100:]]
    camera = finished(flat_out(Listed(frames), cheap), output := Collector())
    assert camera.error is None
    assert [output.results[n].size for n in (99, 100)] == [(192, 144), (640, 360)]
    assert rows(output.results) == rows(python_loop(frames))


def test_a_slow_tracker_drops_a_cameras_oldest_frames(monkeypatch):
    tracking, sent, track = threading.Event(), threading.Event(), Tracker.track

    def captures():
        yield Capture(pictures()[0])
        tracking.wait()
        yield from map(Capture, pictures()[1:])
        sent.set()
        while True:
            yield time.sleep(0.01)

    connection = Connection()
    connection.description, connection.patience_s = "camera", 600
    connection.grab, connection.close = captures().__next__, lambda: None
    monkeypatch.setattr(Tracker, "track", lambda *call: tracking.set() or (sent.wait() and track(*call)))
    camera = started(Feed(LiveSource("camera", lambda: connection)))
    eventually(lambda: camera.latest and np.array_equal(camera.latest.frame.image, pictures()[-1]))
    eventually(lambda: camera.health.frames + camera.health.dropped >= FRAME_COUNT)
    camera.stop()
    assert camera.wait(30)
    assert camera.health.dropped >= FRAME_COUNT - (FEWEST_SLOTS + 1 + CAPACITY)
    assert camera.health.missed == 0
    assert f"{camera.health.dropped} frames dropped" in summarise(Outcome.of(camera))


def test_full_pictures_are_made_only_while_watched_and_change_no_result(tmp_path):
    video = write_video(tmp_path / "walk.mp4", np.stack(pictures()), 25, "-s", "640x360", "-preset", "ultrafast")
    playback, output = unpaced(roomtrack.open(video)), Collector()
    playback.pause(True)
    camera = started(playback, output)

    def width_at(position):
        playback.seek(position)
        eventually(lambda: camera.latest and camera.latest.result.index == position)
        return camera.latest.frame.image.shape[1]

    assert width_at(10) == 192
    with camera.watched():
        assert width_at(120) == 640
    assert width_at(130) == 192
    playback.pause(False)
    assert camera.wait(30)
    with roomtrack.open(video) as source:
        assert rows(output.results) == rows(map(Tracker().process, source)) != ""


def test_a_stuck_output_does_not_hold_up_a_camera(monkeypatch, caplog):
    monkeypatch.setattr(writer, "LIVE_BACKLOG", 4)
    output = Collector()
    output.flowing.clear()
    camera = started(Feed(Listed(live=True, wait_s=0.001)), output)
    eventually(lambda: camera.health.frames + camera.health.dropped == FRAME_COUNT)
    output.flowing.set()
    assert camera.wait(30)
    assert camera.health.unwritten == camera.health.frames - len(output.results) > 0
    assert caplog.text.count("cannot keep up") == 1


def test_a_stuck_output_makes_a_replay_wait():
    output = Collector()
    output.flowing.clear()
    camera = started(Playback(Listed(), paced=False), output)
    eventually(lambda: camera.health.frames > writer.REPLAY_BACKLOG)
    assert not camera.wait(0.05)
    output.flowing.set()
    assert camera.wait(30)
    assert [result.index for result in output.results] == list(range(FRAME_COUNT))


@pytest.mark.parametrize(("paced", "cheap"), [(False, False), (False, True), (True, False)])
@pytest.mark.parametrize("failing", [(Listed, "read"), (Tracker, "segment"), (Tracker, "track"), (Collector, "write")])
def test_an_error_in_any_thread_stops_them_all(monkeypatch, failing, paced, cheap):
    real, calls = getattr(*failing), iter(range(20))

    def breaking(*call):
        if next(calls, None) is None:
            raise RoomtrackError("it broke")
        return real(*call)

    monkeypatch.setattr(*failing, breaking)
    source, output, threads = Listed(), Collector(), set(threading.enumerate())
    camera = finished(unpaced(source, loop=True) if paced else flat_out(source, cheap, loop=True), output)
    assert (camera.error, source.closed, output.closed) == ("it broke", True, 1)
    assert 19 <= len(output.results) <= 20
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize(("compression", "threads"), [(None, 1), ("lzw", 4)])
def test_only_a_stack_that_needs_decoding_is_replayed_on_several_threads(tmp_path, compression, threads):
    tifffile.imwrite(tmp_path / "walk.tif", np.stack(pictures())[..., ::-1], compression=compression)
    camera = finished(Playback(roomtrack.open(tmp_path / "walk.tif"), paced=False), output := Collector())
    assert len(camera._threads) == threads
    assert rows(output.results) == rows(python_loop(Listed()))


def test_a_bug_is_one_line_that_says_where():
    camera = finished(Feed(Listed([KeyError("oops")], live=True)))
    assert camera.error.startswith("the capture thread failed at runs.py:")


def test_a_lost_signal_is_logged_and_summed_up(caplog):
    caplog.set_level("INFO", "roomtrack")
    frames = Listed().frames
    frames[50:100] = [replace(frame, signal=Signal.STALLED, missed=1) for frame in frames[50:100]]
    camera = finished(Playback(Listed(frames), paced=False))
    assert caplog.messages[-2:] == ["room: stalled, so the room is unknown", "room: the picture is back"]
    summary = summarise(Outcome.of(camera))
    assert "blind for 2.0 s (stalled 1 time)." in summary
    assert "50 missed by the source" in summary


def test_new_settings_reach_the_tracker_and_the_outputs():
    playback, output = unpaced(Listed()), Collector()
    playback.pause(True)
    playback.seek(100)
    camera = started(playback, output)
    eventually(lambda: camera.latest)
    assert camera.latest.result.mask.any()
    camera.reconfigure(blind := with_values(Config(), {"detection.threshold": 100, "detection.min_area": 50}))
    eventually(lambda: not camera.latest.result.people)
    playback.pause(False)
    assert camera.wait(30)
    assert output.configs == [blind]
