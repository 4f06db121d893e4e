"""Save a contact sheet of a scenario: `python -m tests.scenarios.look NAME sheet.png [FROM_S TO_S]`.

True boxes are green, reported ones white with their ids, and the mask's outline is magenta.
"""

import sys

import cv2
import numpy as np

from roomtrack import Tracker
from roomtrack.drivers.demo import DemoRoom
from tests.scenarios.scenes import SCENES, config_for

ROWS, COLUMNS, ZOOM = 4, 5, 2
GREEN, WHITE, MAGENTA = (0, 255, 0), (255, 255, 255), (255, 0, 255)


def tile(frame, truth, result):
    image, mask = (cv2.resize(each, None, fx=ZOOM, fy=ZOOM) for each in (frame.image, result.mask))
    cv2.drawContours(image, cv2.findContours(mask // 128, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0], -1, MAGENTA)
    for people, colour in ((truth.people, GREEN), (result.people, WHITE)):
        for person in people:
            cv2.rectangle(image, [round(ZOOM * value) for value in person.box], colour)
    for person in result.people:
        cv2.putText(image, str(person.id), [round(ZOOM * value) + 12 for value in person.box[:2]], 0, 0.5, WHITE)
    cv2.putText(image, f"{frame.time:.2f} s", (4, 16), 0, 0.5, WHITE)
    return image


def contact_sheet(name, from_s=0.0, to_s=np.inf):
    scene = SCENES[name]()
    room, tracker = DemoRoom(scene), Tracker(config_for(name, scene))
    times_s = scene.frame_numbers() / scene.rate_hz
    chosen = np.searchsorted(times_s, np.linspace(from_s, min(to_s, times_s[-1]), ROWS * COLUMNS)).tolist()
    tiles = []
    for index in range(chosen[-1] + 1):
        frame = room.read()
        result = tracker.update(frame.image, frame.time)
        tiles += [tile(frame, room.truth(index), result) for _ in range(chosen.count(index))]
    return np.vstack([np.hstack(tiles[row * COLUMNS : (row + 1) * COLUMNS]) for row in range(ROWS)])


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in SCENES:
        sys.exit("\n".join([__doc__, *SCENES]))
    cv2.imwrite(sys.argv[2], contact_sheet(sys.argv[1], *map(float, sys.argv[3:])))
