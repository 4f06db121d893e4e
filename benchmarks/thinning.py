"""What the savings in decoding cost in accuracy: `uv run python -m benchmarks.thinning FOOTAGE CACHE [CLIP ...]`.

FOOTAGE holds a folder for each clip, with `video.mkv`, the truth as `boxes.txt`, and a `clip.json` that gives its
`scene`, `size`, `use` and `labelled` frames. With no CLIP named, those whose use is `tune` are scored. Each is encoded
as a camera's 1080p H.264, which is kept in the folder CACHE, and tracked in each of the WAYS. Every scene weighs the
same in the mean.
"""

import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import roomtrack
from benchmarks.decoding import FFMPEG
from roomtrack.drivers.live.thinning import Thinning
from roomtrack.evaluation.boxes import score_boxes
from roomtrack.evaluation.mot import read_tracks
from roomtrack.evaluation.tracks import Tracks

WAYS = "whole pictures", "as a file", "as a camera", "rough, as a file", "rough, as a camera"
H264 = ["-c:v", "libx264", "-preset", "superfast", "-pix_fmt", "yuv420p", "-g", "50", "-bf", "0", "-threads", "1"]
"""The fastest preset that has the loop filter."""
BIT_RATE, RATE_HZ = 4_000_000, 25
"""A slower clip gets the same bits for each frame."""


def encode(clip, rate_hz, cache):
    encoded, unfinished = cache / f"{clip.name}.mp4", cache / f"{clip.name}.part.mp4"
    if not encoded.exists():
        cache.mkdir(parents=True, exist_ok=True)
        bit_rate = round(BIT_RATE * min(rate_hz / RATE_HZ, 1))
        picture = ["-vf", "scale=1920:1080,setsar=1", "-b:v", str(bit_rate), "-fps_mode", "passthrough"]
        subprocess.run([*FFMPEG, "-y", "-i", clip / "video.mkv", *H264, *picture, unfinished], check=True)
        unfinished.rename(encoded)
    return encoded


def track(path, rough):
    """The people of each frame: from whole pictures unless it is `rough`, as a file, and as a camera.

    A frame that is thinned out keeps the people of the one before, as a user sees it.
    """
    config = roomtrack.Config(camera={"rough_decoding": rough})
    whole, every, some = (roomtrack.Tracker(config) for _ in range(3))
    thinning = Thinning(config.camera.max_rate_hz)
    from_whole, as_file, as_camera, people = [], [], [], []
    with roomtrack.open(path, config) as source:
        source.full_pictures = not rough
        thinning.adapt(source.rate_hz)
        for frame in source:
            if not rough:
                from_whole.append(whole.update(frame.image, frame.time).people)
            as_file.append(every.process(frame).people)
            if thinning.is_due(frame.time):
                thinning.take(frame.time)
                people = some.process(frame).people
            as_camera.append(people)
    return [as_file, as_camera] if rough else [from_whole, as_file, as_camera]


def score(people, truth, labelled, scale):
    """HOTA, and the share of labelled frames with the right count. People who are not scored may count or not."""
    found = Tracks.from_people(people)
    found = replace(found, boxes=found.boxes * np.tile(scale, 2)).where(np.isin(found.frames, labelled))
    least, count, most = (
        np.array([(tracks.frames == frame).sum() for frame in labelled])
        for tracks in (truth.where(truth.confidences != 0), found, truth)
    )
    return score_boxes(truth, found, every=1).hota, 100 * np.mean((least <= count) & (count <= most))


def compare(clip, facts, encoded):
    truth, scale = read_tracks(clip / "boxes.txt"), np.divide(facts["size"], (1920, 1080))
    ways = [*track(encoded, rough=False), *track(encoded, rough=True)]
    return [score(people, truth, facts["labelled"], scale) for people in ways]


def print_row(name, scores):
    print(f"{name:20}" + "".join(f"{hota:13.1f}{count:7.1f}" for hota, count in scores), flush=True)


def main(footage, cache, *names):
    print(f"{'HOTA and count':20}" + "".join(f"{way:>20}" for way in WAYS))
    scenes = defaultdict(list)
    for clip in sorted(path.parent for path in Path(footage).glob("*/boxes.txt")):
        facts = json.loads((clip / "clip.json").read_text())
        if clip.name in names if names else facts["use"] == "tune":
            scenes[facts["scene"]].append(scores := compare(clip, facts, encode(clip, facts["fps"], Path(cache))))
            print_row(clip.name, scores)
    if not scenes:
        sys.exit(f"{footage} holds no such clip")
    means = np.array([np.mean(clips, axis=0) for clips in scenes.values()])
    changes = means - means[:, :1]
    print_row("mean", means.mean(0))
    print_row("change", changes.mean(0))
    if len(changes) > 1:
        # A level of grey can tip a track one way or the other, so a small change may be chance.
        print_row("its standard error", changes.std(0, ddof=1) / np.sqrt(len(changes)))


if __name__ == "__main__":
    main(*sys.argv[1:])
