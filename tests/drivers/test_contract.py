"""One contract, for every source. The framegrabber and webcam meet it in test_vivid.py."""

import cv2
import tifffile

import roomtrack
from roomtrack.drivers.demo import DemoRoom, Scene
from roomtrack.drivers.frame import Frame
from roomtrack.drivers.recorder import Recorder
from tests.drivers.support.clips import make_clip, write_video
from tests.drivers.support.contract import check_contract
from tests.drivers.support.servers import mjpeg_server


def test_tiff_stack(tmp_path):
    tifffile.imwrite(tmp_path / "clip.tif", make_clip())
    check_contract(roomtrack.open(tmp_path / "clip.tif"))


def test_folder_and_glob(tmp_path):
    for index, image in enumerate(make_clip()):
        cv2.imwrite(tmp_path / f"f{index}.png", image)
    check_contract(roomtrack.open(tmp_path))
    check_contract(roomtrack.open(tmp_path / "f*.png"))


def test_video(tmp_path):
    check_contract(roomtrack.open(write_video(tmp_path / "clip.mkv", make_clip(), 30)))


def test_own_recording_in_parts(tmp_path):
    recorder = Recorder(tmp_path / "clip.tif", (64, 48), live=False, max_bytes=30_000)
    for index, image in enumerate(make_clip()):
        recorder.write(Frame(image, index / 7))
    recorder.close()
    check_contract(roomtrack.open(tmp_path / "clip.tif"))


def test_demo_room():
    check_contract(DemoRoom(Scene(duration_s=0.4)))


def test_genicam(genicam_config):
    check_contract(roomtrack.open("genicam://", genicam_config()))


def test_rtsp(rtsp_server):
    check_contract(roomtrack.open(rtsp_server.url))


def test_http():
    with mjpeg_server(make_clip(), 50) as url:
        check_contract(roomtrack.open(url))
