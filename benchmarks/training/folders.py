"""The folders of data that training reads. docs/development.md describes their layout."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np


def read_archives(folders: Iterable[Path], name: str) -> Iterator[tuple[np.ndarray, dict]]:
    """Each picture of `name`.zip, from every folder that has one, with its entry in the archive's index."""
    for path in (folder / f"{name}.zip" for folder in folders):
        if path.exists():
            with zipfile.ZipFile(path) as archive:
                for entry in json.loads(archive.read("index.json")):
                    data = np.frombuffer(archive.read(entry["file"]), np.uint8)
                    yield cv2.imdecode(data, cv2.IMREAD_UNCHANGED), entry


def read_tables(folders: Iterable[Path], name: str) -> dict:
    """The entries of `name`.json, from every folder that has one."""
    paths = (folder / f"{name}.json" for folder in folders)
    return {key: value for path in paths if path.exists() for key, value in json.loads(path.read_text()).items()}


def write_archive(path: Path, pictures: Iterable[tuple[np.ndarray, dict]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    index = []
    with zipfile.ZipFile(path, "w") as archive:
        for picture, entry in pictures:
            archive.writestr(entry["file"], cv2.imencode(".png", picture)[1].tobytes())
            index.append(entry)
        archive.writestr("index.json", json.dumps(index))


@dataclass
class Clip:
    folder: Path
    facts: dict

    @property
    def name(self) -> str:
        return self.folder.name

    def frames(self) -> list[np.ndarray]:
        video, frames = cv2.VideoCapture(str(self.folder / "video.mkv")), []
        while (frame := video.read()[1]) is not None:
            frames.append(frame)
        return frames

    def truth(self) -> np.ndarray:
        """MOTChallenge rows: frame, id, left, top, width, height, and 0 for someone who is not scored."""
        return np.loadtxt(self.folder / "boxes.txt", delimiter=",", ndmin=2)[:, :7]

    def labels(self) -> dict[int, np.ndarray]:
        """By frame, counted from 0: rows of left, top, right, bottom, and 0 for someone who is not scored."""
        truth = self.truth()
        corners = np.c_[truth[:, 2:4] - 1, truth[:, 2:4] - 1 + truth[:, 4:6], truth[:, 6]]
        return {frame - 1: corners[truth[:, 0] == frame] for frame in self.facts["labelled"]}


def read_clips(footage: Path, use: str = "tune") -> list[Clip]:
    clips = (Clip(path.parent, json.loads(path.read_text())) for path in sorted(footage.glob("*/clip.json")))
    return [clip for clip in clips if clip.facts["use"] == use]
