"""The two papers' experiments, repeated in the demo room: `uv run python -m benchmarks.experiments --help`."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from statistics import mean
from typing import Any

import click
import cv2
import numpy as np

from benchmarks.identities import occlusions, switches, usual_id, watch
from benchmarks.visits import visit
from roomtrack import Config, RoomtrackError, Tracker, load_config
from roomtrack.drivers.demo import DemoRoom, Outfit, Scene
from roomtrack.drivers.demo.camera import HIGH
from roomtrack.drivers.demo.crowd import ENTRY_GAP_S, mingle
from roomtrack.drivers.demo.outfits import DISTINCT, SIMILAR, random_outfit

PRESETS = ("default", "thesis", "chroma-key", "neural")
BACKDROP = (190, 40, 190)
"""Magenta, which none of the fixed outfits is near."""
OCCLUSIONS, STRANGERS, LONG_RUN_FRAMES, RE_ENTRIES, CROWD_S = 500, 200, 50_000, 7, 60
VISITS_IN_A_SCENE = 10


@dataclass(frozen=True)
class Setup:
    config: Config
    on_backdrop: bool
    seed: int
    scale: float

    def scenes(self, **options: Any) -> Iterator[Scene]:
        for number in count():
            yield Scene(self.seed * 10_000 + number, backdrop=BACKDROP if self.on_backdrop else None, **options)


def share(outcomes: Sequence[bool]) -> str:
    return f"{100 * mean(outcomes):.1f}% of {len(outcomes)}" if outcomes else "none tried"


def identity_after_occlusion(outfits: Sequence[Outfit], setup: Setup) -> str:
    by_size: dict[int, list[bool]] = {2: [], 3: [], 4: []}
    for scene in setup.scenes(furniture=()):
        size = min(by_size, key=lambda size: len(by_size[size]))
        if len(by_size[size]) >= setup.scale * OCCLUSIONS / len(by_size):
            break
        mingle(scene, [scene.person(outfits[n]) for n in scene.random.permutation(len(outfits))[:size]], seconds=40)
        by_size[size] += occlusions(watch(scene, setup.config))
    details = ", ".join(f"{size} people {share(outcomes)}" for size, outcomes in by_size.items())
    return f"identity right after {share([each for outcomes in by_size.values() for each in outcomes])} ({details})"


def returns_and_strangers(setup: Setup) -> str:
    """One visitor at a time, in random clothes. Half have been in before, and the tracker should remember them all."""
    recognised: list[bool] = []
    mistaken: list[bool] = []
    for scene in setup.scenes():
        if len(mistaken) >= setup.scale * STRANGERS:
            break
        visits = _script_visits(scene)
        sightings = watch(scene, setup.config)
        last_ids: dict[int, int | None] = {}
        used_ids: set[int | None] = set()
        for who, from_s, to_s in visits:
            given = usual_id([each for each in sightings[who] if from_s <= each.time <= to_s])
            if who in last_ids:
                recognised.append(given is not None and given == last_ids[who])
            elif last_ids:
                mistaken.append(given is not None and given in used_ids)
            last_ids[who] = given
            used_ids.add(given)
    return f"id back for {share(recognised)} returns; someone else's id for {share(mistaken)} strangers"


def _script_visits(scene: Scene) -> list[tuple[int, float, float]]:
    random, visits, clock_s = scene.random, [], 0.0
    for _ in range(VISITS_IN_A_SCENE):
        returns = scene.actors and random.random() < 0.5
        actor = scene.actors[random.integers(len(scene.actors))] if returns else scene.person(random_outfit(random))
        from_s = clock_s + random.uniform(3, 8)
        visit(actor, from_s, random)
        clock_s = actor.clock_s
        visits.append((actor.id, from_s, clock_s))
    return visits


def long_run(setup: Setup) -> str:
    scene = next(setup.scenes())
    scene.duration_s = setup.scale * LONG_RUN_FRAMES / scene.rate_hz
    person, random = scene.person(random_outfit(scene.random)), scene.random
    away_s = 15
    for _ in range(RE_ENTRIES + 1):
        mingle(scene, [person], seconds=max(scene.duration_s / (RE_ENTRIES + 1) - away_s - 5, 5))
        person.wait(away_s)
    scene.duration_s = max(scene.duration_s, person.clock_s)
    for at_s in np.arange(20, scene.duration_s, 40).tolist():
        over_s = float(random.choice([0, 1, 20]))
        scene.change(at_s, over_s, light=random.uniform(0.5, 1.15), warmth=random.uniform(-0.08, 0.08))
    seen = watch(scene, setup.config)[person.id]
    tracked = share([each.given_id is not None for each in seen])
    frames = len(scene.frame_numbers())
    return f"{switches(seen)} switches in {frames} frames with {RE_ENTRIES} re-entries; tracked in {tracked} frames"


def crowd(setup: Setup) -> str:
    (few_us, few_found), (many_us, many_found) = (_time_crowd(setup, size) for size in (4, 20))
    return (
        f"20 people take {many_us / few_us:.1f} times as long as 4 "
        f"({many_us:.0f} and {few_us:.0f} us a frame; {many_found:.1f} and {few_found:.1f} people reported)"
    )


def _time_crowd(setup: Setup, size: int) -> tuple[float, float]:
    """CPU microseconds, and people reported, per frame while everyone is in."""
    scene = next(setup.scenes(furniture=(), view=HIGH))
    all_in_s = size * ENTRY_GAP_S + 4
    scene.duration_s = all_in_s + setup.scale * CROWD_S
    mingle(scene, [scene.person(random_outfit(scene.random)) for _ in range(size)], setup.scale * CROWD_S + 5)
    tracker, costs_s, counts = Tracker(setup.config), [], []
    tracker.prepare()
    for frame in DemoRoom(scene):
        started_s = time.thread_time()
        result = tracker.update(frame.image, frame.time)
        if frame.time >= all_in_s:
            costs_s.append(time.thread_time() - started_s)
            counts.append(len(result.people))
    return 1e6 * mean(costs_s), mean(counts)


EXPERIMENTS: dict[str, Callable[[Setup], str]] = {
    "occlusions": partial(identity_after_occlusion, DISTINCT),
    "similar": partial(identity_after_occlusion, SIMILAR),
    "returns": returns_and_strangers,
    "long-run": long_run,
    "crowd": crowd,
}


@click.command()
@click.option("--experiment", "experiments", type=click.Choice(list(EXPERIMENTS)), multiple=True, help="Default: all.")
@click.option("--preset", "presets", type=click.Choice(PRESETS), multiple=True, help="Default: all.")
@click.option(
    "--seed", type=click.IntRange(0), default=1, show_default=True, help="Report on one that was not tuned on."
)
@click.option("--scale", type=click.FloatRange(0.01), default=1.0, help="The share of the full number of trials.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change a setting.")
def main(experiments: Sequence[str], presets: Sequence[str], seed: int, scale: float, overrides: Sequence[str]) -> None:
    """Repeat the papers' experiments on synthetic scenes. The chroma-key preset gets a backdrop."""
    cv2.setNumThreads(1)
    for preset in presets or PRESETS:
        try:
            config = load_config(preset=None if preset == "default" else preset, overrides=overrides)
        except RoomtrackError as error:
            raise click.ClickException(str(error)) from error
        for name in experiments or EXPERIMENTS:
            click.echo(f"{preset:11}{name:11}{EXPERIMENTS[name](Setup(config, preset == 'chroma-key', seed, scale))}")


if __name__ == "__main__":
    main()
