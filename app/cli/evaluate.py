"""`roomtrack evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from roomtrack.cli.options import FILE

if TYPE_CHECKING:
    from roomtrack.evaluation.table import Scores


@click.command()
@click.option("--tracks", type=FILE, help="MOTChallenge text, as written by `roomtrack run --tracks`.")
@click.option("--truth", type=FILE, help="The true boxes, as MOTChallenge text.")
@click.option("--masks", type=FILE, help="A TIFF stack, as written by `roomtrack run --masks`.")
@click.option("--truth-masks", type=FILE, help="The true masks: 255 is foreground and 128 is not scored.")
@click.option(
    "--every",
    type=click.IntRange(1, 10**9),
    metavar="N",
    help="Score the boxes of one frame in N. By default, N is the spacing of the truth's frames.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def evaluate(
    tracks: Path | None,
    truth: Path | None,
    masks: Path | None,
    truth_masks: Path | None,
    every: int | None,
    as_json: bool,
) -> None:
    """Score tracks or masks against the truth.

    Without the truth, test only whether they move smoothly.
    """
    needs = (("--truth", truth, "--tracks", tracks), ("--truth-masks", truth_masks, "--masks", masks))
    for option, given, other, other_given in (*needs, ("--every", every, "--truth", truth)):
        if given and not other_given:
            raise click.UsageError(f"{option} needs {other}.")
    if not (tracks or masks):
        raise click.UsageError("Give --tracks, --masks or both.")
    sections = _score_tracks(tracks, truth, every) if tracks else {}
    sections |= _score_masks(masks, truth_masks) if masks else {}
    if as_json:
        click.echo(json.dumps({name: asdict(scores) for name, scores in sections.items()}, indent=2))
    else:
        _print_table(sections)


def _score_tracks(tracks: Path, truth: Path | None, every: int | None) -> "dict[str, Scores]":
    from roomtrack.evaluation.boxes import score_boxes
    from roomtrack.evaluation.mot import read_tracks
    from roomtrack.evaluation.smoothness import smoothness_of_tracks

    if truth:
        return {"tracks": score_boxes(read_tracks(truth), read_tracks(tracks), every)}
    return {"track_smoothness": smoothness_of_tracks(read_tracks(tracks))}


def _score_masks(masks: Path, truth: Path | None) -> "dict[str, Scores]":
    from roomtrack.evaluation.mask_files import read_masks, score_mask_files
    from roomtrack.evaluation.smoothness import smoothness_of_masks

    if truth:
        return {"masks": score_mask_files(truth, masks)}
    return {"mask_smoothness": smoothness_of_masks(read_masks(masks))}


def _print_table(sections: "dict[str, Scores]") -> None:
    import rich

    from roomtrack.evaluation.smoothness import WARNING, Smoothness
    from roomtrack.evaluation.table import score_table

    rich.print(score_table(sections))
    if any(isinstance(scores, Smoothness) for scores in sections.values()):
        click.echo(WARNING)
