"""The V4L2 driver against the kernel's own vivid, in one boot under qemu."""

import os
import sys

import cv2
import numpy as np
import pytest

import roomtrack
from roomtrack.drivers.demo import DemoRoom
from tests.drivers.support.scenes import two_visitors
from tests.drivers.support.virtual_machine import run_in_guest

if sys.platform != "linux":
    pytest.skip("needs Linux", allow_module_level=True)

import fcntl

from tests.drivers.support import vivid_scenarios

pytestmark = pytest.mark.xdist_group("vivid")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """The guest's folder. Under xdist, the first worker to need it boots, and any other waits."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "vivid"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "console").exists():
            write_interlaced_pal(folder / "footage.yuyv")
            (folder / "console").write_text(run_in_guest([sys.executable, vivid_scenarios.__file__, folder], folder))
            (folder / "footage.yuyv").unlink()
    return folder


def write_interlaced_pal(path):
    """The two fields of each frame are 20 ms apart, as a real camera's are."""
    fields = (cv2.resize(frame.image, (720, 288)) for frame in DemoRoom(two_visitors(rate_hz=50)))
    with path.open("wb") as file:
        for top, bottom in zip(fields, fields, strict=True):
            woven = np.stack([top, bottom], axis=1).reshape(576, 720, 3)
            file.write(cv2.cvtColor(woven, cv2.COLOR_BGR2YUV_YUYV))


@pytest.mark.parametrize("name", vivid_scenarios.SCENARIOS)
def test_scenario(shared, name):
    outcome = shared / f"{name}.outcome"
    assert outcome.exists(), (shared / "console").read_text()
    if failure := outcome.read_text():
        pytest.fail(failure, pytrace=False)


def overlap(first, second):
    corners = np.array([first, second])
    sides = np.maximum((corners[:, :2] + corners[:, 2:]).min(0) - corners[:, :2].max(0), 0)
    return sides.prod() / (corners[:, 2:].prod(1).sum() - sides.prod())


def footage_in(recording):
    """Each frame that came out of the card with its truth. Until the player starts, the card gives noise."""
    frames, truths = zip(*DemoRoom(two_visitors(rate_hz=50)).with_truth(), strict=True)
    for seen in recording:
        distances = [cv2.norm(seen.image, frame.image, cv2.NORM_L1) / seen.image.size for frame in frames[::2]]
        if min(distances) < 6:
            yield seen, truths[2 * np.argmin(distances)]


@pytest.fixture(scope="module")
def tracked(shared):
    tracker = roomtrack.Tracker()
    with roomtrack.open(shared / "seen.tif") as recording:
        return [(tracker.process(frame).people, truth) for frame, truth in footage_in(recording)]


def test_interlaced_pal_footage_gives_one_clean_box_for_each_person(tracked):
    both_inside = [(people, truth) for people, truth in tracked if truth.time > 5.5]
    assert len(both_inside) >= 5
    assert {len(people) for people, _ in both_inside} == {2}
    for visitor in range(2):
        matches = [
            max((overlap(person.box, np.multiply(truth.people[visitor].box, 4)), person.id) for person in people)
            for people, truth in both_inside
        ]
        overlaps, ids = zip(*matches, strict=True)
        assert len(set(ids)) == 1
        assert np.mean(overlaps) > 0.65


def test_pal_footage_never_gives_too_many_people(tracked):
    assert all(len(people) <= len(truth.people) for people, truth in tracked)
