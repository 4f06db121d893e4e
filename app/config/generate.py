"""`python -m roomtrack.config.generate`: remake the repository's files that come from the schema."""

from pathlib import Path

import click

from roomtrack.config.reference import json_schema, reference_page
from roomtrack.config.template import template

GENERATED = {"config.yaml": template, "docs/settings.md": reference_page, "docs/config.schema.json": json_schema}


@click.command()
@click.argument("root", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option("--check", is_flag=True, help="Write nothing, and fail if any is out of date.")
def generate(root: Path, check: bool) -> None:
    """Write config.yaml, docs/settings.md and docs/config.schema.json under ROOT."""
    contents = {root / name: make() for name, make in GENERATED.items()}
    stale = [path for path, text in contents.items() if not path.exists() or path.read_text("utf-8") != text]
    if check and stale:
        raise click.ClickException(f"Out of date: {', '.join(map(str, stale))}. Run python -m {__spec__.name}")
    for path in stale:
        path.parent.mkdir(exist_ok=True)
        path.write_text(contents[path], "utf-8", newline="\n")
        click.echo(f"Wrote {path}")


if __name__ == "__main__":
    generate()
