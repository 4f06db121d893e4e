"""Who each body is: new ids, ids given back, and the looks that they are known by."""

import math
from collections import deque
from typing import NamedTuple

from roomtrack.kernels.people.histograms import blend
from roomtrack.kernels.support.rectangles import Edges, intersection_over_union
from roomtrack.kernels.support.smoothing import share_of
from roomtrack.model import Point
from roomtrack.tracking.appearance import Sample
from roomtrack.tracking.matching import confidence
from roomtrack.tracking.scene import TrackedScene
from roomtrack.tracking.track import Course, Identity, Track

MOST_REMEMBERED = 32
NEARBY_S = 2.0
"""Where someone was last seen says little about who shows there after this long."""
SAME_PLACE = 0.35
SHAPE_S = 0.5
CLEAR = 0.8
"""Looks are learnt from a sample of at least this clarity."""
DOUBT = 0.3
"""A newcomer whose looks miss an absentee's by less than this waits for a better look."""
SLIVER = 0.04
"""So does one who shows only in this share of the picture's width, at its side."""
ENOUGH_S = 0.3
"""After this much clear footage away from the side, waiting would show nothing new."""
CLEARLY_LIKER = 0.12
NEIGHBOUR, RUNNING_SPEED = 1.6, 4.0
"""In body sizes, and body sizes a second."""


class Absentee(NamedTuple):
    identity: Identity
    seen_at: float
    place: Point
    size: float
    left_the_room: bool

    @classmethod
    def of(cls, track: Track, *, left_the_room: bool = False) -> "Absentee":
        return cls(track.identity, track.detected_at, (track.x, track.y), track.size, left_the_room)


class Identities:
    def __init__(self, scene: TrackedScene) -> None:
        self._scene = scene
        self._absent: deque[Absentee] = deque(maxlen=MOST_REMEMBERED)
        self.last_id = 0
        self.expected: dict[int, Edges] = {}
        """Where people were when an earlier run ended."""

    def remember(self, track: Track, *, left_the_room: bool) -> None:
        self._absent.append(Absentee.of(track, left_the_room=left_the_room))

    def forget_old(self) -> None:
        oldest = self._scene.now - self._scene.config.people.remember_s
        while self._absent and self._absent[0].seen_at <= oldest:
            self._absent.popleft()
        if self._scene.now > self._scene.config.people.hidden_s:
            self.expected = {}

    def expected_at(self, edges: Edges) -> int:
        """The id of whoever an earlier run left in this box, or 0."""
        overlaps = {person: intersection_over_union(edges, place) for person, place in self.expected.items()}
        return max(
            (person for person in overlaps if overlaps[person] > SAME_PLACE), key=overlaps.__getitem__, default=0
        )

    def identify(self, track: Track, *, at_once: bool = False) -> Identity | None:
        """Someone absent or out of sight, or someone new, or None until a better look. An id is never taken back."""
        scene, limit = self._scene, self._scene.config.people.return_distance
        if not track.sample:
            return None
        if person := self.expected_at(track.edges) or (not track.came_by_exit and next(iter(self.expected), 0)):
            del self.expected[person]
            track.identity.id = person
            return track.identity
        if not at_once and (mistaken := self._find_mistaken(track, track.sample)):
            return mistaken.identity
        unseen = [Absentee.of(one) for one in scene.people if one.score is None]
        known = [one for one in (*self._absent, *unseen) if self._could_be(one, track)]
        distances = [one.identity.appearance.distance(track.sample) - self._credit(one, track) for one in known]
        nearest = min(distances, default=math.inf)
        if nearest < limit:
            column = distances.index(nearest)
            track.match = confidence({0: [max(each, 0.0) for each in (*distances, limit)]}, 0, column)
            if known[column] in self._absent:
                self._absent.remove(known[column])
            known[column].identity.course = None
            return known[column].identity
        if not at_once and self._needs_longer(track, track.sample, nearest - limit):
            return None
        self.last_id += 1
        track.identity.id = self.last_id
        return track.identity

    def study(self, track: Track, worth_s: float) -> None:
        """Learn looks only from a fair detection in the clear, so that they never become a neighbour's or a chair's."""
        scene, identity, sample = self._scene, track.identity, track.sample
        if not sample or (track.score or 0) < scene.faint_score or (sample.clarity < CLEAR and identity.is_known):
            return
        blend(scene.shapes[track.slot], sample.shape, share_of(worth_s, SHAPE_S))
        if track.doubts or (track.rivals and track.unlikeness > DOUBT and identity.is_known):
            return
        worth_s *= sample.clarity * (0.3 if scene.exits.at_side(sample.edges) else 1)
        identity.studied_s += worth_s
        share = max(share_of(worth_s, scene.parameters.looks_s), 2 * worth_s / (identity.studied_s + worth_s + 1e-9))
        identity.appearance.learn(sample, min(share, 1.0))
        scene.assign(track, identity)
        if not track.rivals and not track.cover:
            identity.course = Course(scene.now, track.x, sample.edges[1], sample.edges[3], track.velocity_x)

    def _needs_longer(self, track: Track, sample: Sample, miss: float) -> bool:
        """`miss` is by how much its looks miss the nearest absentee's. Half of someone can look like anyone."""
        scene = self._scene
        at_side = scene.exits.at_side(track.edges)
        if track.identity.studied_s > ENOUGH_S and not at_side:
            return False
        if scene.now - track.born_at >= scene.parameters.recognise_s * (2 if at_side or sample.clarity < CLEAR else 1):
            return False
        return miss < DOUBT or (at_side and (miss < 2 * DOUBT or track.width < SLIVER * scene.width))

    def _find_mistaken(self, track: Track, sample: Sample) -> Track | None:
        """A neighbour whose box has gone off with someone who passed in front, and left this body behind."""
        for one in self._scene.people:
            near = math.dist((one.x, one.y), (track.x, track.y)) < NEIGHBOUR * min(one.size, track.size)
            if near and one.score is not None and one.unlikeness > DOUBT and one.identity.is_known:
                limit = min(self._scene.config.people.return_distance, one.unlikeness - CLEARLY_LIKER)
                if one.identity.appearance.distance(sample) < limit:
                    return one
        return None

    def _could_be(self, absentee: Absentee, track: Track) -> bool:
        """Nobody is in two places at once, or gets from one to the other faster than they can run."""
        gap_s = track.born_at - absentee.seen_at
        reach = (NEIGHBOUR + RUNNING_SPEED * max(gap_s, 0)) * min(absentee.size, track.size)
        return gap_s > -self._scene.parameters.recognise_s and math.dist(absentee.place, track.origin) < reach

    def _credit(self, absentee: Absentee, track: Track) -> float:
        """The world is closed (thesis 7.2.2): whoever turns up inside it is likely to be whoever was lost there."""
        tuned, gap_s = self._scene.parameters, max(track.born_at - absentee.seen_at, 0.0)
        distance = math.dist(absentee.place, track.origin) / track.size
        nearby = tuned.nearby_credit * math.exp(-gap_s / NEARBY_S) / (1 + distance * distance)
        if absentee.left_the_room:
            return nearby / 2
        return nearby + tuned.inside_credit * (not track.came_by_exit)
