"""Search the tracker's parameters, and print those to change in app/tracking/parameters.py.

python -m benchmarks.training.search FOOTAGE --data FOLDER... [--weights FILE.onnx ...] [--only NAME...] [--runs N]

A small change can move one clip's score by ten points, so the best of many runs is mostly luck. Every run therefore
moves every parameter up or down at random, and a regression finds those whose effect stands out from the noise.

Give `--weights` from before the network saw the clips. Otherwise the tracker learns to trust it too much.
"""

import argparse
from collections import defaultdict
from dataclasses import Field, fields
from itertools import cycle
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from benchmarks.training.trials import Trial, list_trials
from roomtrack import Config, Tracker
from roomtrack.detection import built_in
from roomtrack.tracking.parameters import Parameters
from roomtrack.tracking.tracker import PeopleTracker

WEIGHTS = {"HOTA": 0.45, "IDF1": 0.15, "count": 0.4}
RIDGE = 4.0
LEAST_SIGNIFICANCE = 1.5
"""In standard errors."""


def measure(trials: list[Trial], parameters: Parameters, config: Config) -> dict[str, float]:
    """Each group's merit, from 0 to 100."""
    merits = defaultdict(list)
    for trial in trials:
        tracker = Tracker(config)
        tracker._people = PeopleTracker(config, parameters)
        scores = trial.score(tracker)
        merits[trial.group].append(fmean(scores.values(), [WEIGHTS[name] for name in scores]))
    return {group: fmean(each) for group, each in merits.items()}


def moved(chosen: list[Field], signs: np.ndarray, step: float) -> Parameters:
    values = {
        field.name: float(f"{np.clip(field.default * step**sign, *field.metadata['range']):.2g}")
        for field, sign in zip(chosen, signs, strict=True)
    }
    return Parameters(**values)


def search(
    trials: list[Trial], networks: list[Path], chosen: list[Field], runs: int, step: float, seed: int
) -> Parameters:
    """Runs come in opposite pairs, on one network, so that all but the straight effects cancel."""
    design = np.random.default_rng(seed).choice([-1.0, 1.0], (runs // 2, len(chosen)))
    differences = []
    for signs, built_in.WEIGHTS in zip(design, cycle(networks)):
        up, down = (fmean(measure(trials, moved(chosen, way * signs, step), Config()).values()) for way in (1, -1))
        differences.append((up - down) / 2)
        print(f"{2 * len(differences)} of {runs}: {up:.2f} and {down:.2f}", flush=True)
    inverse = np.linalg.inv(design.T @ design + RIDGE * np.eye(design.shape[1]))
    effects = inverse @ design.T @ differences
    freedom = len(design) - np.trace(inverse @ design.T @ design)
    errors = np.sqrt(np.sum((differences - design @ effects) ** 2) / freedom * np.diag(inverse))
    for field, effect, error in zip(chosen, effects, errors, strict=True):
        print(f"{field.name:16} {field.default:6} {effect:+.2f} ± {error:.2f}")
    return moved(chosen, np.sign(effects) * (abs(effects) > LEAST_SIGNIFICANCE * errors), step)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("footage", type=Path, help="a folder of clips, of which only `tune` is read")
    parser.add_argument("--data", type=Path, nargs="+", required=True, help="folders with things.zip")
    parser.add_argument("--weights", type=Path, nargs="+", default=[built_in.WEIGHTS], help="networks to take turns")
    parser.add_argument("--only", nargs="+", help="the parameters to move; fewer need fewer runs")
    parser.add_argument("--runs", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--step", type=float, default=1.4)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    best = search(
        list_trials(arguments.footage, arguments.data),
        arguments.weights,
        [field for field in fields(Parameters) if not arguments.only or field.name in arguments.only],
        arguments.runs,
        arguments.step,
        arguments.seed,
    )
    print(
        {field.name: getattr(best, field.name) for field in fields(best) if getattr(best, field.name) != field.default}
    )


if __name__ == "__main__":
    main()
