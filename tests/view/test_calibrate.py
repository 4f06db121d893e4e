import numpy as np
import pytest
from click.testing import CliRunner

from roomtrack import Config, load_config
from roomtrack.cli.main import main
from roomtrack.drawing.places import ZONE
from roomtrack.runtime.camera import Camera
from roomtrack.runtime.feed import Feed
from roomtrack.runtime.job import Job
from roomtrack.runtime.settings import LiveSettings
from roomtrack.view.calibration import tools
from roomtrack.view.calibration.editor import Editor
from tests.support.desktop import eventually
from tests.support.runs import Listed

SQUARE = (80, 60), (400, 60), (400, 300), (80, 300)
SQUARE_FRACTIONS = (0.1, 0.1), (0.5, 0.1), (0.5, 0.5), (0.1, 0.5)
FLOOR_CLICKS = (240, 360), (560, 360), (640, 540), (160, 540), (400, 450), (400, 180)


def test_every_kind_of_shape_is_drawn_with_the_mouse_and_saved(launch, tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text(text := "# My hall.\nname: hall  # keep this\n")

    def draw(tool, points, *keys):
        before = path.read_text()
        app.click(900, 10 + 32 * tool - 16)
        for point in points:
            app.click(*point)
        app.press(*keys)
        eventually(lambda: path.read_text() != before)

    with launch("calibrate", "walk.tif") as app:
        app.sees(lambda picture: picture.shape[1] == 1090 and picture[:600, :800].mean() > 60)
        draw(1, [*SQUARE, SQUARE[0]])
        draw(2, [(3, 3), (200, 3), (200, 597)], "Return")
        draw(3, SQUARE, "Return", "Shift_L", "s", "q", "x", "BackSpace", "Return")
        draw(4, SQUARE[:2], "Return")
        draw(5, FLOOR_CLICKS, "3", "Return", "3", "Return", "1", "comma", "8", "Return")
        app.press("3")
        app.sees(lambda picture: (picture[300, 400] == ZONE).all())
        app.drag(SQUARE[2], (600, 450))
        eventually(lambda: load_config(path).room.zones[0].points[2] == (0.75, 0.75))
        app.press("Shift_L", "q")
        assert app.wait() == 0
    config = load_config(path)
    assert path.read_text().startswith(text)
    assert config.scene.ignore == (SQUARE_FRACTIONS,)
    assert config.scene.doors == (((0, 0), (0.25, 0), (0.25, 1)),)
    assert config.room.zones[0].name == "Sq"
    assert (config.room.lines[0].name, config.room.lines[0].points) == ("line 1", SQUARE_FRACTIONS[:2])
    assert (config.floor.sides_m, config.floor.height_m) == ((3, 3), 1.8)
    assert np.allclose(config.floor.fit().to_floor(0.8, 0.9), (3, 3), atol=0.05)


@pytest.fixture
def editor(tmp_path):
    settings, camera = LiveSettings(tmp_path / "config.yaml"), Camera(Config(), Feed(Listed()))
    settings.watch({camera: Job(camera.config)})
    settings.close()
    editor = Editor(camera, settings)
    editor.size = 800, 600
    return editor


def click(editor, *points):
    for point in points:
        editor.move(*point)
        editor.press()
        editor.release()


def answer(editor, *texts):
    for editor.typed in texts:
        editor.enter()


def test_flipping_deleting_and_undoing(editor, tmp_path):
    def lines():
        return [line.points for line in load_config(tmp_path / "config.yaml").room.lines]

    editor.choose(tools.LINE)
    click(editor, *SQUARE[:2])
    answer(editor, "")
    editor.flip()
    assert lines() == [SQUARE_FRACTIONS[1::-1]]
    editor.move(240, 200)
    editor.delete()
    assert lines()
    editor.move(240, 63)
    editor.delete()
    assert not lines()
    editor.undo()
    editor.undo()
    assert lines() == [SQUARE_FRACTIONS[:2]]


def test_neighbours_share_corners_and_a_taken_name_is_asked_again(editor, tmp_path, caplog):
    editor.choose(tools.ZONE)
    for corners in (SQUARE[:3], (SQUARE[0], *SQUARE[2:])):
        click(editor, *corners, corners[0])
        answer(editor, "no")
    assert "two are named" in caplog.text
    answer(editor, "#2: =1+1")
    assert [zone.name for zone in load_config(tmp_path / "config.yaml").room.zones] == ["no", "#2: =1+1"]


def test_bad_lengths_keep_the_clicks(editor, tmp_path, caplog):
    editor.choose(tools.FLOOR)
    click(editor, *FLOOR_CLICKS)
    answer(editor, "wide", "3", "3", "nan")
    assert len(caplog.messages) == 2
    assert not (tmp_path / "config.yaml").exists()
    answer(editor, "3 m", "3", "1.8")
    assert load_config(tmp_path / "config.yaml").floor.sides_m == (3, 3)
    editor.undo()
    assert load_config(tmp_path / "config.yaml").floor.fit() is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs a window"),
        ("window: {privacy: boxes}", "privacy=off"),
        ("cameras: [{name: a}, {name: b}]", "--camera"),
    ],
)
def test_calibrate_says_why_it_cannot_start(tmp_path, text, cause):
    (path := tmp_path / "config.yaml").write_text(text)
    runner = CliRunner(env={"DISPLAY": None, "WAYLAND_DISPLAY": None})
    outcome = runner.invoke(main, ["calibrate", "walk.tif", "--config", str(path)])
    assert outcome.exit_code == 1
    assert cause in outcome.output
