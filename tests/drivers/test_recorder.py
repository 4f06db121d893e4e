import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest
import tifffile

import roomtrack
from roomtrack import Frame, RoomtrackError, Signal
from roomtrack.drivers import recorder as recorder_module
from roomtrack.drivers.demo import DemoRoom
from roomtrack.drivers.recorder import Recorder
from roomtrack.drivers.tiff_writer import TiffWriter
from tests.drivers.support.clips import make_clip, read_images
from tests.drivers.support.scenes import two_visitors

CLIP = make_clip(12)
SIZE = (64, 48)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "walk.tif"


def record(path, frames, size=SIZE, **options):
    recorder = Recorder(path, size, live=False, **options)
    for frame in frames:
        recorder.write(frame)
    recorder.close()


def as_frames(clip):
    return [Frame(image, index / 25) for index, image in enumerate(clip)]


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("clip", [CLIP, CLIP[:, :47, :63, 2]], ids=["colour", "odd grey"])
def test_other_readers_open_the_stack(path, clip, compress, caplog):
    with TiffWriter(path, compress=compress) as writer:
        for image in clip:
            writer.write(image)
    assert np.array_equal(tifffile.imread(path), clip[..., ::-1] if clip.ndim == 4 else clip)
    assert np.array_equal(cv2.imreadmulti(str(path), flags=cv2.IMREAD_UNCHANGED)[1], clip)
    assert not caplog.records


def test_a_replay_gives_the_live_runs_tracks(path):
    """From a PAL field, with jittery times, lost frames and a gap in the signal."""
    jitter, frames = np.random.default_rng(0), []
    for index, frame in enumerate(DemoRoom(two_visitors(rate_hz=10))):
        field, signal = cv2.resize(frame.image, (720, 288)), Signal.NO_SIGNAL if 30 <= index < 33 else Signal.OK
        time = frame.time + jitter.uniform(0, 0.01)
        frames.append(Frame(field * (signal is Signal.OK), time, signal, (768, 576), missed=index % 3))
    record(path, frames, (192, 144))

    def track(frames):
        results = map(roomtrack.Tracker().process, frames)
        return [
            (result.time, result.size, result.signal, repr(result.people), result.mask.tobytes()) for result in results
        ]

    with roomtrack.open(path) as replay:
        replayed = list(replay)
    assert track(replayed) == (live := track(frames))
    assert any("Person" in people for *_, people, _ in live)
    assert [frame.missed for frame in replayed] == [frame.missed for frame in frames]


def test_numbered_files_replay_as_one(path):
    record(path, as_frames(CLIP), max_bytes=40_000, rate_hz=12.5)
    parts = [path, path.with_name("walk.002.tif"), path.with_name("walk.003.tif")]
    assert set(path.parent.iterdir()) == set(parts)
    assert all(part.stat().st_size <= 40_000 for part in parts)
    for name in (path, path.parent, path.with_name("walk*")):
        assert np.array_equal(read_images(name), CLIP)
    with roomtrack.open(path) as source:
        assert (source.files, source.rate_hz) == (parts, 12.5)


def test_another_recording_with_the_next_number_is_not_played(path):
    record(path, as_frames(CLIP[:3]))
    record(path.with_name("walk.002.tif"), as_frames(CLIP))
    assert len(read_images(path)) == 3


@pytest.mark.parametrize("name", ["walk.tif", "walk.002.tif", "walk.003.tif"])
def test_an_earlier_recording_is_never_overwritten(path, name):
    path.with_name(name).write_text("precious")
    with pytest.raises(RoomtrackError, match=f"{name} already exists"):
        record(path, as_frames(CLIP), max_bytes=40_000)
    assert path.with_name(name).read_text() == "precious"


def test_a_recording_of_nothing_leaves_no_file(path):
    record(path, [])
    assert not path.exists()


def test_an_unwritable_place(path):
    with pytest.raises(RoomtrackError, match=r"cannot write .*No such file"):
        Recorder(path / "walk.tif", SIZE)


RECORD_NUMBERS = """
import resource, signal, sys, time
import numpy as np
from roomtrack.drivers.frame import Frame
from roomtrack.drivers.recorder import Recorder

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]), int(sys.argv[2])))
recorder = Recorder(sys.argv[1], (64, 48))
for number in range(250):
    recorder.write(Frame(np.full((48, 64, 3), number, np.uint8), number / 25))
    print(number, flush=True)
    time.sleep(0.04)
"""


def test_after_a_kill_all_but_the_last_second_plays(path, caplog):
    with subprocess.Popen([sys.executable, "-c", RECORD_NUMBERS, path, str(10**9)], stdout=subprocess.PIPE) as process:
        while int(process.stdout.readline()) < 45:
            pass
        process.kill()
    numbers = read_images(path)[:, 0, 0, 0].tolist()
    assert len(numbers) >= 20 and numbers == list(range(len(numbers)))
    assert len(tifffile.imread(path)) == len(numbers)
    assert not caplog.records


def test_a_full_disk_is_reported_and_the_rest_plays(path, caplog):
    room_for_frames = 32
    command = [sys.executable, "-c", RECORD_NUMBERS, path, str(room_for_frames * 9500)]
    ended = subprocess.run(command, capture_output=True, text=True)
    saved = len(read_images(path))
    assert f"cannot write {path}: File too large; the first {saved} frames are saved" in ended.stderr
    assert saved >= room_for_frames - 25
    assert not caplog.records


def test_a_slow_disk_loses_frames_rather_than_stall_tracking(path, monkeypatch, caplog):
    disk_wakes, write = threading.Event(), TiffWriter.write
    monkeypatch.setattr(recorder_module, "BACKLOG_BYTES", 3 * CLIP[0].nbytes)
    monkeypatch.setattr(TiffWriter, "write", lambda *arguments: disk_wakes.wait() and write(*arguments))
    recorder = Recorder(path, SIZE)
    for frame in as_frames(CLIP):
        recorder.write(frame)
    disk_wakes.set()
    recorder.close()
    assert recorder.lost >= 7
    assert len(read_images(path)) == len(CLIP) - recorder.lost
    assert f"lacks {recorder.lost} frames" in caplog.text
