"""`roomtrack devices`."""

from pathlib import Path

import click

from roomtrack.cli.options import config_options


@click.command()
@config_options
def devices(config_path: Path | None, preset: str | None, overrides: tuple[str, ...]) -> None:
    """List the cameras, in the order that `roomtrack run` tries them.

    Each has its inputs, standards, formats and signal, and the address to put in the config.
    """
    from roomtrack.config import load_config
    from roomtrack.drivers.discovery import survey
    from roomtrack.runtime.sources import camera_options

    for found in survey(*camera_options(load_config(config_path, preset=preset, overrides=overrides))):
        if isinstance(found, str):
            click.echo(f"{found[0].upper()}{found[1:]}.")
            continue
        click.secho(f"{found.name} ({found.kind})", bold=True)
        for line in (f"source: {found.address}", *found.details):
            click.echo(f"  {line}")
        if remark := found.problem or found.drawback:
            click.secho(f"  {remark}", fg="yellow")
