"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

from roomtrack.config.presets import PRESETS

F = TypeVar("F", bound=Callable[..., object])

DEFAULT_FILE = Path("config.yaml")


def config_options(command: F) -> F:
    """Add --config, --preset and --set, which arrive as `config_path`, `preset` and `overrides`.

    Hand them to `load_config`. Without --config, `config_path` is ./config.yaml if there is one, else None.
    """
    command = click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change one setting, such as detection.threshold=6. Repeatable; wins over the file.",
    )(command)
    command = click.option("--preset", metavar="NAME", help=f"Start from one of: {', '.join(PRESETS)}.")(command)
    return click.option(
        "--config",
        "config_path",
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        default=lambda: DEFAULT_FILE if DEFAULT_FILE.exists() or DEFAULT_FILE.is_symlink() else None,
        help="The settings. Default: ./config.yaml if there is one.",
    )(command)
