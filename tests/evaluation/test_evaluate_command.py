import json

import cv2
import numpy as np
import pytest
import tifffile
from click.testing import CliRunner

from roomtrack.cli.main import main


@pytest.fixture(autouse=True)
def masks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truth.txt").write_text("".join(f"{frame},1,{frame},1,10,20,1\n" for frame in range(1, 11)))
    (tmp_path / "tracks.txt").write_text("".join(f"{frame},7,{frame},1,10,20,0.9\n" for frame in range(1, 9)))
    masks = np.zeros((6, 24, 32), np.uint8)
    masks[:, 4:12, 4:12] = 255
    tifffile.imwrite("masks.tif", masks)
    tifffile.imwrite("short.tif", masks[:5])
    return masks


def evaluate(arguments):
    return CliRunner().invoke(main, ["evaluate", *arguments.split()])


def test_boxes_and_masks_are_scored_as_a_table_or_as_json():
    arguments = "--tracks tracks.txt --truth truth.txt --masks masks.tif --truth-masks masks.tif"
    scores = json.loads(evaluate(arguments + " --json").stdout)
    assert (scores["tracks"]["mota"], scores["masks"]["f"]) == (80, 100)
    assert ["MOTA", "80.00%"] in [line.split() for line in evaluate(arguments).stdout.splitlines()]


def test_without_truth_smoothness_comes_with_its_warning():
    assert "weak test" in evaluate("--tracks tracks.txt").stdout
    scores = json.loads(evaluate("--tracks tracks.txt --masks masks.tif --json").stdout)
    assert [(each["overall"], "weak test" in each["warning"]) for each in scores.values()] == [(100, True)] * 2


@pytest.mark.parametrize(
    "convert",
    [
        lambda masks: masks > 0,
        lambda masks: masks // 255,
        lambda masks: masks.astype(np.uint16) * 257,
        lambda masks: (masks / 255).astype(np.float32),
        lambda masks: masks.repeat(3, 1).repeat(2, 2),
    ],
    ids=["one bit", "0 and 1", "16 bits", "float", "larger"],
)
def test_true_masks_mean_the_same_however_they_are_stored(masks, convert):
    tifffile.imwrite("truth.tif", convert(masks))
    assert json.loads(evaluate("--masks masks.tif --truth-masks truth.tif --json").stdout)["masks"]["f"] == 100


def test_true_masks_may_be_a_folder_of_pictures(masks, tmp_path):
    (tmp_path / "truth").mkdir()
    for number, mask in enumerate(masks):
        cv2.imwrite(f"truth/{number}.png", mask)
    assert json.loads(evaluate("--masks masks.tif --truth-masks truth --json").stdout)["masks"]["f"] == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give --tracks, --masks or both"),
        ("--truth truth.txt", "--truth needs --tracks"),
        ("--tracks absent.txt", "absent.txt: No such file"),
        ("--tracks .", "Is a directory"),
        ("--tracks masks.tif", "masks.tif"),
        ("--masks masks.tif --truth-masks short.tif", "short.tif has 5 masks, but masks.tif has more"),
    ],
)
def test_a_mistake_gets_a_message(arguments, message):
    result = evaluate(arguments)
    assert result.exit_code != 0
    assert message in result.stderr
