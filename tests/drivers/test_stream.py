import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roomtrack
from roomtrack import RoomtrackError, Signal
from roomtrack.drivers import stream
from roomtrack.drivers.live.connection import CameraError
from tests.drivers.support.clips import difference, make_clip
from tests.drivers.support.contract import wait_for
from tests.drivers.support.servers import PASSWORD, file_server, mjpeg_server


def test_a_still_room_has_a_signal_and_a_pause_leaves_no_backlog(rtsp_server):
    with roomtrack.open(rtsp_server.url) as source:
        first = wait_for(source, Signal.OK)[-1]
        time.sleep(1.5)
        later = wait_for(source, Signal.OK, 10)
    assert difference(first.image, make_clip(1)[0]).mean() < 5
    assert Signal.NO_SIGNAL not in {frame.signal for frame in later}
    assert later[0].missed > 10 and later[0].time - first.time > 0.7


def test_a_stall_and_a_restart_are_reported_and_survived(rtsp_server, caplog, capfd):
    with roomtrack.open(rtsp_server.url) as source:
        wait_for(source, Signal.OK)
        rtsp_server.process.send_signal(signal.SIGSTOP)
        wait_for(source, Signal.STALLED)
        rtsp_server.stop()
        wait_for(source, Signal.DISCONNECTED)
        rtsp_server.start()
        wait_for(source, Signal.OK)
    assert f"rtsp://127.0.0.1:{rtsp_server.port} stopped sending" in caplog.text
    assert PASSWORD not in caplog.text + source.description + capfd.readouterr().err


def test_a_wrong_password_is_reported_but_not_printed(rtsp_server):
    url = rtsp_server.url.replace(PASSWORD, "wrong-word")
    code = f"import roomtrack; print(roomtrack.open({url!r}).read().signal)"
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stdout) == (0, "disconnected\n")
    assert "wrong-word" not in ended.stderr


def test_jpegs_over_http_are_timed_as_they_arrive():
    with mjpeg_server(make_clip(), rate_hz=8) as url, roomtrack.open(url) as source:
        times = [frame.time for frame in wait_for(source, Signal.OK, 12)]
    assert np.median(np.diff(times[-6:])) > 0.08


def test_video_that_comes_over_http_all_at_once_plays_at_its_rate(still_room):
    with file_server(still_room) as url, roomtrack.open(url) as source:
        started, frames = time.monotonic(), wait_for(source, Signal.OK, 10)
        assert sum(1 + frame.missed for frame in frames) < 25 * (time.monotonic() - started) + 10


def test_a_computer_too_slow_to_decode_reconnects_rather_than_lag(rtsp_server, monkeypatch):
    monkeypatch.setattr(stream, "MAX_LAG_S", 0.3)
    connection = stream.StreamConnection(rtsp_server.url)
    with pytest.raises(CameraError, match="smaller stream"):
        for _ in range(20):
            connection.grab()
            time.sleep(0.15)
    connection.close()


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(
    form=st.sampled_from(["me:{}@cam:554/live", "cam/live?user=me&pwd={}", "cam/user=me_password={}_0", "cam:7441/{}"]),
    middle=st.text("@:/?#=&% a1", max_size=5),
)
def test_no_part_of_a_password_is_shown(form, middle):
    if form.startswith("cam:"):
        middle = middle.replace("@", "")
    shown = stream.public_address("rtsp://" + form.format(f"XX{middle}YY"))
    assert "X" not in shown and "Y" not in shown


@pytest.mark.parametrize(
    "address", ["rtps://me:secret@127.0.0.1/a", "rtsp:/me:secret@127.0.0.1/a", "me:secret@127.0.0.1"]
)
def test_a_mistyped_address_is_refused_without_its_password(address):
    with pytest.raises(RoomtrackError, match="must start with rtsp://") as refusal:
        roomtrack.open(address)
    assert "secret" not in str(refusal.value)
