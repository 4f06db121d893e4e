import pytest

from tests.support.desktop import App, desktop
from tests.support.needs import need_programs
from tests.support.runs import save_clip


@pytest.fixture(scope="session")
def display():
    need_programs("Xvfb", "openbox", "wmctrl", "xdotool", "xwd")
    with desktop() as name:
        yield name


@pytest.fixture
def launch(display, tmp_path):
    """Starts the command in a folder that holds walk.tif."""
    save_clip(tmp_path / "walk.tif")
    return lambda *arguments: App(*arguments, folder=tmp_path, display=display)
