"""`roomtrack run` and `roomtrack demo`."""

import gc
import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import click

from roomtrack.cli.options import DEFAULT_FILE, FILE, F, config_options
from roomtrack.runtime.interrupts import ending_at_once

FILES = {
    "tracks": "Write MOTChallenge rows, in the source's pixels. - is standard output.",
    "paths": "Write CSV with each person's box, feet, metres, speed and zones. - is standard output.",
    "masks": "Write the foreground as a TIFF stack.",
    "video": "Write the annotated picture, as .mp4, .mkv, .mov or .avi.",
    "record": "Record the frames as a TIFF stack that replays exactly.",
    "events": "Write events as JSON Lines. - is standard output.",
    "history": "Add visits, crossings and occupancy to a SQLite database, for `roomtrack report`.",
}
SERVICES = {
    "mqtt": ("mqtt.url", "URL", "Publish to an MQTT broker, for Home Assistant."),
    "tuio": ("tuio.address", "HOST:PORT", "Send people as TUIO 1.1."),
    "metrics": ("metrics.address", "[HOST:]PORT", "Serve Prometheus metrics."),
    "web": ("web.address", "[HOST:]PORT", "Serve the page for watching, drawing and tuning from a browser."),
}


def _a_number(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("nan is not a number of seconds.")
    return value


def run_options(command: F) -> F:
    seconds = click.FloatRange(0, min_open=True)
    options: list[Callable[[F], F]] = [
        config_options,
        click.option("--headless", is_flag=True, help="No window. A recording then plays as fast as it can."),
        click.option("--realtime", is_flag=True, help="Play a recording at its own rate, even with no window."),
        click.option("--loop", is_flag=True, help="Play a recording again and again."),
        click.option("--duration", type=seconds, callback=_a_number, metavar="SECONDS", help="Stop after this long."),
        *(click.option(f"--{name}", type=FILE, metavar="FILE", help=text) for name, text in FILES.items()),
        click.option("--force", is_flag=True, help="Let a replay replace files that a replay did not make."),
        *(click.option(f"--{name}", metavar=form, help=text) for name, (_, form, text) in SERVICES.items()),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--camera", "cameras", multiple=True, metavar="NAME", help="Only this one of the config's cameras.")
@run_options
def run(sources: tuple[str, ...], cameras: tuple[str, ...], **given: Any) -> None:
    """Track people from a camera or a recording.

    SOURCE is a TIFF stack, a folder or quoted pattern of frames, a video, /dev/video0, genicam:// or rtsp://host/path.
    With none, it is what the config names, or else the camera that is found. With several, each writes its own files:
    put {name} in a FILE to say where. In the window, h lists the keys.
    """
    _track(sources, cameras, given)


@click.command()
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Choose a variation of the scene.")
@run_options
def demo(seed: int, **given: Any) -> None:
    """Track people in a built-in room, with no hardware. In the window, h lists the keys."""
    _track(("demo",), (), given, seed)


@contextmanager
def _loading() -> Iterator[None]:
    """For importing the libraries, which make many objects and little garbage."""
    # numpy's BLAS and OpenCV's would each start a thread a core, to spin and never be used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # OpenCV's own threads spin for a millisecond after each resize, which is several times the work that they share.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    gc.disable()
    try:
        with ending_at_once():
            yield
    finally:
        gc.freeze()
        gc.enable()


def _track(sources: tuple[str, ...], cameras: tuple[str, ...], given: dict[str, Any], seed: int | None = None) -> None:
    from roomtrack.view.display import display_problem

    # The display is tried while numba loads.
    with _loading(), ThreadPoolExecutor(1) as background:
        trial = None if given["headless"] else background.submit(display_problem)
        from roomtrack.config import load_config
        from roomtrack.runtime.job import Options, plan_jobs, with_configured_files
        from roomtrack.runtime.settings import LiveSettings
        from roomtrack.view.watching import watch
        from roomtrack.web.listening import page_for

    services = [f"{key}={given[name]}" for name, (key, _, _) in SERVICES.items() if given[name] is not None]
    if given["config_path"] and not os.path.exists(given["config_path"]):  # noqa: PTH110 (Path's own may raise)
        load_config(given["config_path"])  # Says why it cannot be read.
    settings = LiveSettings(given["config_path"] or DEFAULT_FILE, given["preset"], [*services, *given["overrides"]])
    paths = {name: given[name] for name in FILES if given[name] is not None}
    jobs = with_configured_files(plan_jobs(settings.config, sources, cameras, paths, seed), settings.overridden)
    options = Options(
        not given["headless"],
        given["realtime"],
        given["loop"],
        given["duration"],
        force=given["force"],
        typed_keys=frozenset(settings.overridden),
    )
    with page_for(jobs, options, settings) as page:
        watch(jobs, options, settings, trial.result() if trial else None, page)
