"""List the photographs of empty rooms in which a larger detector finds someone, so that training leaves them out.

python -m benchmarks.training.weed PHOTOS OUT MODEL.onnx
"""

import argparse
import json
from itertools import chain
from pathlib import Path

import cv2

from benchmarks.training.folders import read_archives
from roomtrack.detection.yolo import Yolo

DOUBTFUL = 0.35


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "photos", "out", "model":
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    detector, peopled = Yolo(arguments.model), []
    empty_photos = (each for each in read_archives([arguments.photos], "photos") if not each[1]["people"])
    for room, entry in chain(read_archives([arguments.photos], "rooms"), empty_photos):
        room = room if room.ndim == 3 else cv2.cvtColor(room, cv2.COLOR_GRAY2BGR)
        if any(score > DOUBTFUL for *_, score in detector.detect(room, room.shape[1::-1])):
            peopled.append(entry["file"])
    (arguments.out / "peopled.json").write_text(json.dumps(dict.fromkeys(peopled, True)))
    print(len(peopled), "rooms are not empty")


if __name__ == "__main__":
    main()
