"""Video files: their rates, damage, turning and reducing, and folders of them."""

import os
import subprocess

import cv2
import numpy as np
import pytest
import tifffile

import roomtrack
from roomtrack import Config, RoomtrackError
from roomtrack.drivers.pictures import reduce_frame, reduce_image
from roomtrack.drivers.recorder import Recorder
from tests.drivers.support.clips import difference, make_clip, open_with, read_images, write_video
from tests.drivers.support.contract import check_contract

H264 = "-c:v", "libx264", "-pix_fmt", "yuv420p", "-g", "20"
H265 = "-c:v", "libx265", "-pix_fmt", "yuv420p", "-x265-params"
SIZE = 192, 144


def times(path, **settings):
    with open_with(path, **settings) as source:
        return [frame.time for frame in source]


def noisy_clip(count):
    return make_clip(count) // 2 + np.random.default_rng(0).integers(0, 60, (count, 48, 64, 3), np.uint8)


@pytest.mark.parametrize(
    ("name", "options", "rate_hz"),
    [
        ("a.h264", H264, 10),
        ("a.h265", (*H265, "log-level=0"), 10),
        ("a.h265", (*H265, "log-level=0:vui-timing-info=0"), 7),
        ("a.mjpeg", (), 7),
    ],
)
def test_a_bare_stream_has_its_own_rate_or_else_the_settings(tmp_path, name, options, rate_hz):
    path = write_video(tmp_path / name, make_clip(12), 10, *options)
    assert times(path, recording_rate_hz=7) == pytest.approx(np.arange(12) / rate_hz)


def test_the_rate_of_a_time_lapse_can_be_overridden(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", make_clip(), imagej=True, metadata={"axes": "TYXS", "fps": 30})
    for path in (tmp_path / "a.tif", write_video(tmp_path / "a.mp4", make_clip(), 30)):
        assert times(path, recording_rate_hz=0.5) == pytest.approx(np.arange(8) / 30)
        assert times(path, recording_rate_hz=0.5, force_recording_rate=True) == pytest.approx(2 * np.arange(8))


@pytest.mark.parametrize("filler", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "noise"])
@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts"])
def test_damage_in_the_middle_is_skipped_and_counted(tmp_path, name, filler, caplog, capfd):
    path = write_video(tmp_path / name, noisy_clip(300), 10, *H264, "-qp", "15")
    content = bytearray(path.read_bytes())
    start, length = len(content) // 3, len(content) // 5
    content[start : start + length] = filler(length)
    path.write_bytes(content)
    with roomtrack.open(path) as source:
        frames = list(source)
    missed = sum(frame.missed for frame in frames)
    assert frames[-1].time == pytest.approx(29.9)
    assert 50 < missed < 130 and 297 <= len(frames) + missed <= 300
    assert "is damaged" in caplog.text and "cut off" not in caplog.text
    assert not capfd.readouterr().err


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts", "a.avi", "a.webm"])
def test_gaps_in_time_and_sound_that_goes_on_are_not_damage(tmp_path, name, caplog):
    gaps = "-vf", "select='lt(mod(n,20),8)'", "-vsync", "vfr"
    path = write_video(tmp_path / name, noisy_clip(48), 10, "-f", "lavfi", "-i", "sine=d=8:r=48000", *gaps)
    with roomtrack.open(path) as source:
        assert [frame.missed for frame in source] == [0] * 24
    assert not caplog.records


def test_an_intact_dv_file_plays_without_a_warning(tmp_path, caplog):
    dv = "-vf", "scale=720:480", "-c:v", "dvvideo", "-pix_fmt", "yuv411p"
    assert times(write_video(tmp_path / "a.avi", make_clip(240), "30000/1001", *dv))[-1] == pytest.approx(7.975, 1e-3)
    assert not caplog.records


@pytest.mark.parametrize(("name", "options"), [("a.avi", ()), ("a.mp4", ("-movflags", "faststart"))])
def test_a_file_that_is_cut_off_says_so(tmp_path, name, options, caplog):
    path = write_video(tmp_path / name, noisy_clip(100), 10, *options)
    os.truncate(path, path.stat().st_size // 2)
    assert 10 < len(times(path)) < 70
    assert "is cut off" in caplog.text


def test_an_unknown_codec_is_named_as_the_cause(tmp_path):
    path = write_video(tmp_path / "a.avi", make_clip(), 10, "-c:v", "mpeg4")
    path.write_bytes(path.read_bytes().replace(b"FMP4", b"QQQQ"))
    with pytest.raises(RoomtrackError, match="unknown codec"):
        roomtrack.open(path)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts", "a.avi"])
def test_a_seek_gives_the_very_frame(tmp_path, name):
    with roomtrack.open(write_video(tmp_path / name, noisy_clip(90), 10, *H264)) as source:
        frames = list(source)
        assert len(frames) == 90
        for index in (70, 19, 20, 89, 41, 0):
            source.seek(index)
            again = source.read()
            assert (again.time, again.missed) == (frames[index].time, 0)
            assert np.array_equal(again.image, frames[index].image)


@pytest.mark.parametrize("degrees", [0, 90])
def test_the_picture_that_is_tracked_does_not_depend_on_who_wants_the_full_one(tmp_path, degrees):
    path = write_video(tmp_path / "a.mp4", make_clip(2), 10, "-vf", "scale=1920:1080", *H264)
    with open_with(path, rotate=degrees) as full, open_with(path, rotate=degrees) as small:
        small.full_pictures = False
        large, reduced = full.read(), small.read()
    assert large.image.shape[1::-1] == reduced.source_size == ((1080, 1920) if degrees else (1920, 1080))
    assert np.array_equal(reduce_frame(large, SIZE), reduced.image)
    assert difference(reduce_image(large.image, SIZE), reduced.image).mean() < 2.5


def reduced_and_whole(path):
    """The picture that is tracked, and FFmpeg's most exact full picture with its areas averaged."""
    exact = "-sws_flags", "bilinear+accurate_rnd+full_chroma_int"
    subprocess.run(["ffmpeg", "-v", "error", "-i", path, *exact, whole := path.with_suffix(".bmp")], check=True)
    with roomtrack.open(path) as source:
        return reduce_frame(source.read(), SIZE), cv2.resize(cv2.imread(whole), SIZE, interpolation=cv2.INTER_AREA)


def colourful_clip(size):
    coarse = np.random.default_rng(0).integers(30, 226, (27, 36, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)[None]


@pytest.mark.parametrize(
    ("size", "layout", "matrix", "levels"),
    [
        ((1920, 1080), "yuv420p", "bt709", "tv"),
        ((1280, 720), "yuv420p", "bt709", "pc"),
        ((640, 360), "yuv420p", "smpte170m", "tv"),
        ((1001, 777), "yuv422p", "bt2020nc", "tv"),
        ((704, 576), "yuv444p", "bt470bg", "pc"),
        ((704, 576), "yuv420p10le", "smpte170m", "tv"),
    ],
)
def test_the_reduced_picture_has_the_place_colour_and_detail_of_averaged_areas(tmp_path, size, layout, matrix, levels):
    convert = "-vf", f"scale=out_color_matrix={matrix.removesuffix('nc')}:out_range={levels}", "-pix_fmt", layout
    tags = "-colorspace", matrix, "-color_range", levels
    path = write_video(tmp_path / "a.mkv", colourful_clip(size), 10, *convert, *tags, "-c:v", "ffv1")
    reduced, whole = reduced_and_whole(path)
    assert difference(reduced, whole).mean() < 2.5
    assert np.abs(reduced.mean((0, 1)) - whole.mean((0, 1))).max() < 0.6


@pytest.mark.parametrize(
    "options", [("-c:v", "mjpeg"), ("-c:v", "rawvideo", "-pix_fmt", "nv12")], ids=["JPEG", "as from hardware"]
)
def test_other_layouts_of_the_planes_are_reduced_alike(tmp_path, options):
    path = write_video(tmp_path / "a.avi", colourful_clip((1280, 720)), 10, *options)
    assert difference(*reduced_and_whole(path)).mean() < 1.5


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_every_kind_of_recording_is_turned_clockwise_but_our_own_only_once(tmp_path, degrees):
    clip = make_clip()
    upright = np.rot90(clip, -degrees // 90, (1, 2))
    tifffile.imwrite(tmp_path / "a.tif", clip[..., ::-1])
    cv2.imwrite(tmp_path / "a.png", clip[0])
    write_video(tmp_path / "a.mkv", clip, 10, "-c:v", "ffv1")
    recorder = Recorder(tmp_path / "own.tif", upright.shape[2:0:-1], live=False)
    for name in ("a.tif", "a.png", "a.mkv"):
        with open_with(tmp_path / name, rotate=degrees) as source:
            recorder.write(frame := source.read())
        assert np.array_equal(frame.image, upright[0])
    recorder.close()
    with open_with(recorder.path, rotate=degrees) as source:
        assert np.array_equal(source.read().image, upright[0])


def test_a_phones_video_is_turned_as_players_turn_it(tmp_path):
    plain, held, shown = write_video(tmp_path / "a.mp4", make_clip(), 10), tmp_path / "b.mp4", tmp_path / "b.png"
    subprocess.run(["ffmpeg", "-v", "error", "-i", plain, "-c", "copy", "-metadata:s:v", "rotate=90", held], check=True)
    subprocess.run(["ffmpeg", "-v", "error", "-i", held, "-frames:v", "1", shown], check=True)
    assert difference(read_images(held)[0], cv2.imread(shown)).mean() < 2


def test_a_folder_or_pattern_of_videos_plays_as_one(tmp_path, caplog):
    clip = make_clip(12)
    for name, part in [("part9.mkv", clip[:3]), ("PART10.MKV", clip[3:])]:
        write_video(tmp_path / name, part, 10, "-c:v", "ffv1")
        cv2.imwrite((tmp_path / name).with_suffix(".jpg"), part[0])
    (tmp_path / "part11.mp4").write_bytes(b"still being written")
    for name in (tmp_path, tmp_path / "part*.mkv"):
        assert np.array_equal(read_images(name), clip)
        assert times(name) == pytest.approx(np.arange(12) / 10)
        check_contract(roomtrack.open(name))
    assert "part11.mp4" in caplog.text and "left out" in caplog.text


@pytest.mark.parametrize(("size", "changes"), [("1280x720", True), ("640x360", False)])
def test_rough_decoding_changes_a_large_picture_a_little(tmp_path, size, changes):
    path = write_video(tmp_path / "a.mp4", make_clip(4), 10, *H264, "-qp", "35", "-s", size)
    with open_with(path, rough_decoding=True) as rough, open_with(path, rough_decoding=False) as exact:
        error = difference([frame.image for frame in rough], [frame.image for frame in exact]).mean()
    assert (error > 0) == changes and error < 5


def test_hardware_that_is_absent_is_refused(tmp_path):
    path = write_video(tmp_path / "a.mp4", make_clip())
    with pytest.raises(RoomtrackError, match=r"camera\.hardware_decoder must be one that PyAV has"):
        roomtrack.open(path, Config(camera={"hardware_decoder": "abacus"}))
