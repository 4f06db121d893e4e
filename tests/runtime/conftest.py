import logging

import pytest
from click.testing import CliRunner

from roomtrack.cli.main import main
from tests.support.runs import save_clip


@pytest.fixture
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save_clip(tmp_path / "walk.tif")


@pytest.fixture
def roomtrack(caplog):
    """Runs the command in this process, with no window."""
    caplog.set_level(logging.INFO, "roomtrack")
    return lambda *arguments: CliRunner().invoke(main, [*map(str, arguments), "--headless"], catch_exceptions=False)
