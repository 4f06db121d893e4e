"""Who is who after an occlusion. Ids are open to correction until people have been apart for a while (thesis 8.2.2)."""

from typing import Protocol

import numpy as np

from roomtrack.model import Match
from roomtrack.tracking.appearance import Sample
from roomtrack.tracking.association import cheapest_columns
from roomtrack.tracking.scene import TrackedScene
from roomtrack.tracking.track import Course, Track

MOST_RIVALS = 3
"""An assignment costs the square of the people in it, so in a crowd only a few rivals take part."""
FEET_ERROR_PX, MOST_DEPTH_CHANGE, DEPTH_S = 3.0, 0.2, 8.0
IN_VIEW = 0.7
"""The clarity from which a sample can say who someone is."""

Distances = dict[int, list[float]]
"""From each body that can be seen, by its row, to every identity."""


class Matcher(Protocol):
    def observe(self, scene: TrackedScene) -> None:
        """Called for every frame, once the tracks have moved."""

    def distances(self, scene: TrackedScene, sample: Sample, people: list[Track]) -> list[float]:
        """From the body in `sample` to the identity that each of `people` carries."""


class LooksMatcher:
    def observe(self, scene: TrackedScene) -> None:
        pass

    def distances(self, scene: TrackedScene, sample: Sample, people: list[Track]) -> list[float]:
        """Between people who look alike, it is their distance from the camera that decides."""
        return [
            person.identity.appearance.distance(sample)
            + scene.parameters.depth_weight * _depth_change(person.identity.course, sample, scene.now)
            for person in people
        ]


def _depth_change(course: Course | None, sample: Sample, now: float) -> float:
    if not course:
        return 0.0
    step = max(abs(sample.edges[3] - course.bottom) - FEET_ERROR_PX, 0) / (course.bottom - course.top)
    return min(step, MOST_DEPTH_CHANGE) / (1 + (now - course.time) / DEPTH_S)


def settle_rivals(scene: TrackedScene, looked_at: list[Track], matcher: Matcher) -> None:
    """Note who overlaps whom, and put right the ids of those who have overlapped."""
    people = scene.people
    for track in people:
        if met := track.met:
            track.mixed_at = scene.now
            for rival in people:
                if met >> rival.slot & 1 and rival not in track.rivals:
                    track.rivals = [*track.rivals[1 - MOST_RIVALS :], rival]
    for track in looked_at:
        if track.id and track.rivals and _in_view(track):
            group = [track, *track.rivals[-MOST_RIVALS:]]
            distances = {
                row: matcher.distances(scene, body.sample, group)
                for row, body in enumerate(group)
                if body.sample and _in_view(body)
            }
            if _reassign(scene, group, distances) and scene.now - track.mixed_at > scene.config.tracking.provisional_s:
                track.rivals.clear()


def _in_view(track: Track) -> bool:
    return track.score is not None and track.sample is not None and track.sample.clarity > IN_VIEW


def _reassign(scene: TrackedScene, group: list[Track], distances: Distances) -> bool:
    """Whether the best assignment (7.2.3) leaves the first body its identity. If not, it is carried out: at once if
    all whom it moves are in view, and otherwise the second time."""
    track, costs = group[0], np.zeros((len(group), len(group)))
    for row in range(len(group)):
        if row in distances:
            costs[row] = distances[row]
        costs[row, row] -= scene.parameters.swap_margin
    chosen = cheapest_columns(costs)
    in_view = all(row in distances for row, column in enumerate(chosen) if row != column)
    track.doubts = track.doubts + 1 + in_view if chosen[0] else 0
    if track.doubts < 2:
        track.match = confidence(distances, 0, 0)
        return not track.doubts
    for row, (body, identity) in enumerate(zip(group, [group[column].identity for column in chosen], strict=True)):
        scene.assign(body, identity)
        body.doubts, body.match = 0, confidence(distances, row, chosen[row]) if row in distances else None
    return False


def confidence(distances: Distances, row: int, column: int) -> Match:
    """Both of the thesis's measures: the mean of equations 7.4 and 7.5, and the lead over the next best."""
    across = distances[row]
    own, down = across[column], [line[column] for other, line in distances.items() if other != row]
    share = own / (sum(across) or 1)
    if down:
        share = (share + own / (own + sum(down) or 1)) / 2
    return Match(1 - share, own - min(across[:column] + across[column + 1 :] + down))
