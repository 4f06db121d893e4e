"""`roomtrack calibrate`."""

from contextlib import closing
from pathlib import Path

import click

from roomtrack.cli.options import DEFAULT_FILE, config_options
from roomtrack.errors import RoomtrackError


@click.command()
@click.argument("source", required=False)
@click.option("--camera", metavar="NAME", help="Which of the config's cameras the shapes are for.")
@config_options
def calibrate(
    source: str | None, camera: str | None, config_path: Path | None, preset: str | None, overrides: tuple[str, ...]
) -> None:
    """Draw ignored areas, doors, zones, lines and the floor with the mouse, on the camera's picture or on SOURCE.

    Each is saved in the config as it is finished. With no config yet, one is made.
    """
    from roomtrack.runtime.job import Options, plan_jobs
    from roomtrack.runtime.session import running
    from roomtrack.runtime.settings import LiveSettings
    from roomtrack.view.calibration.calibrator import Calibrator
    from roomtrack.view.display import display_problem

    settings = LiveSettings(config_path or DEFAULT_FILE, preset, overrides)
    if len(settings.config.cameras) > 1 and not camera:
        raise RoomtrackError(f"{settings.path} has several cameras: choose one with --camera NAME")
    (job,) = plan_jobs(settings.config, [source] if source else [], [camera] if camera else [], {})
    if job.config.window.privacy != "off":
        raise RoomtrackError("calibrating shows the picture, which window.privacy hides: add --set window.privacy=off")
    if problem := display_problem():
        raise RoomtrackError(f"calibrating needs a window, but {problem}. The shapes can be typed into the config too.")
    with running([job], Options(window=True, preview=True)) as session, closing(settings):
        settings.watch(session.jobs)
        Calibrator(session, settings).run()
    if error := session.cameras[0].error:
        raise RoomtrackError(error)
    if settings.unsaved:
        raise RoomtrackError(f"the last changes could not be saved in {settings.path}")
