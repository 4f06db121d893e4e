import os
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from roomtrack import extras
from roomtrack.cli.main import LazyGroup, main
from roomtrack.config import Config, load_config
from roomtrack.errors import RoomtrackError


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def roomtrack(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_a_run_keeps_opencv_to_one_thread(monkeypatch):
    monkeypatch.delenv("OPENCV_FOR_THREADS_NUM", raising=False)
    script = "from roomtrack.cli.run import _loading\nwith _loading(): import cv2\nprint(cv2.getNumThreads())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


@pytest.mark.parametrize("arguments", ["--help", "--version", "check --help", "init --help"])
def test_help_imports_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "roomtrack", *arguments.split()]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "cv2", "numpy", "pydantic"}


def test_a_closed_pipe_gives_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([sys.executable, "-m", "roomtrack", "init", "-"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("error", "status", "output"),
    [
        (RoomtrackError("No camera."), 1, "Error: No camera.\n"),
        (OSError(28, "No space left on device"), 1, "Error: No space left on device.\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_failure_is_one_line_and_an_interrupt_is_quiet(monkeypatch, error, status, output):
    def fail():
        raise error

    monkeypatch.setattr(LazyGroup, "get_command", lambda *_: click.Command("run", callback=fail))
    result = roomtrack("run")
    assert (result.exit_code, result.stderr) == (status, output)


def test_a_misspelt_command_gets_a_suggestion():
    assert "Did you mean 'check'" in roomtrack("chekc").stderr


def test_a_missing_extra_is_named():
    with pytest.raises(RoomtrackError, match=r"pip install '\.\[tune\]'"):
        extras.require("no_such_module", "tune")


def test_init_writes_the_defaults_and_overwrites_only_when_forced(folder):
    file = folder / "config.yaml"
    file.write_text("name: mine\n")
    refused = roomtrack("init")
    assert (refused.exit_code, file.read_text()) == (1, "name: mine\n")
    assert "--force" in refused.stderr
    assert roomtrack("init", "--force").exit_code == 0
    assert load_config(file) == Config()
    assert roomtrack("init", "-").stdout == file.read_text("utf-8")


def test_init_writes_the_schema_beside_the_config(folder):
    roomtrack("init", "--schema")
    assert [path.name for path in folder.iterdir()] == ["config.schema.json"]


def test_check_lists_every_mistake(folder):
    (folder / "config.yaml").write_text("nmae: a\npicture:\n  width: 1\n")
    result = roomtrack("check")
    assert result.exit_code == 1
    assert [line.split()[1] for line in result.stderr.splitlines()] == ["config.yaml:1:", "config.yaml:3:"]


def test_check_lists_what_differs_without_passwords(folder):
    (folder / "house.yaml").write_text(
        "mqtt:\n  url: me:hunter2@broker\n"
        "cameras:\n  - name: a\n    source: rtsp://me:a@hunter2/x@one/live\n"
        "  - name: b\n    source: http://two/video?user=me&pwd=hunter2\n"
        "  - name: c\n    source: rtsps://three:7441/hunter2?enableSrtp\n"
        "  - name: d\n    source: rtsp://four/live@hunter2\n"
    )
    output = roomtrack("check", "house.yaml", "--set", "picture.width=64").stdout
    assert "picture.width: 64" in output and "rtsps://three:7441/..." in output and "broker" in output
    assert "hunter2" not in output


@pytest.mark.parametrize("before", ["", "demo", "check", "init", "run --duration", "evaluate --tracks", "report"])
@pytest.mark.parametrize("address", ["rtsp://me:hunter2@127.0.0.1/live", "http://127.0.0.1/video?pwd=hunter2"])
def test_an_address_in_the_wrong_place_is_quoted_without_its_password(before, address):
    result = roomtrack(*before.split(), address)
    assert result.exit_code
    assert "hunter2" not in result.output


def test_a_source_without_a_command_is_pointed_to_run():
    assert "roomtrack run walk.tif" in roomtrack("walk.tif").stderr


def test_a_home_folder_that_the_shell_left_alone_is_found(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    (folder / "mine.yaml").write_text("name: den\n")
    assert "name: den" in roomtrack("check", "--config=~/mine.yaml").stdout
    assert load_config("~/mine.yaml").name == "den"
