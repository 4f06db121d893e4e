"""At each look: one assignment of detections to tracks, by their boxes and looks."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from roomtrack.detection.detections import LEAST_SCORE, Detections
from roomtrack.kernels.people import association, motion
from roomtrack.kernels.people.fragments import measure_stir
from roomtrack.kernels.pixels.decoding import ERRORS, SCORE
from roomtrack.kernels.support import assignment
from roomtrack.kernels.support.compiler import prepare
from roomtrack.tracking.appearance import Sample
from roomtrack.tracking.scene import TrackedScene
from roomtrack.tracking.track import FULL, Track

LIFELESS, LIVELY = 0.15, 0.5
"""A detection with less fill and stir than the first is of the background. With the second, it is not furniture."""
USUAL_UNLIKENESS = 0.3
"""Looks nearer than this speak for a match, and those farther against it."""
STRANGER = 0.65


class Sighting(NamedTuple):
    """One detection, and what the picture says of it."""

    sample: Sample
    score: float
    """The detector's, less what it gives to the furniture there."""
    fill: float
    stir: float
    error_px: float


class Associator:
    def __init__(self, shape: tuple[int, int]) -> None:
        prepare(assignment, association)
        self._owners = np.zeros(shape, np.uint8)

    def associate(self, scene: TrackedScene, tracks: list[Track], detections: Detections) -> list[Sighting]:
        """Correct each track by its detection, and set its `score`, `sample` and `unlikeness`. Gives the others."""
        sightings, tuned, taken = self._study(scene, detections), scene.parameters, set()
        for track, (column, unlikeness) in zip(tracks, _match(scene, tracks, detections, sightings), strict=True):
            if column is None:
                _sample_mask(scene, track)
                continue
            taken.add(column)
            track.score, track.sample, track.unlikeness = sightings[column].score, sightings[column].sample, unlikeness
            motion.follow_detection(
                scene.bodies, track.slot, detections, column, tuned.detection_noise, tuned.bias_share
            )
        return [sighting for column, sighting in enumerate(sightings) if column not in taken]

    def _study(self, scene: TrackedScene, detections: Detections) -> list[Sighting]:
        if not len(detections):
            return []
        measures, sightings = np.empty((2, len(detections))), []
        association.paint_detections(detections, scene.foreground.mask, self._owners, measures[0], measures[1])
        for owner, (row, clarity, share) in enumerate(zip(detections.tolist(), *measures.tolist(), strict=True), 1):
            edges, score, fill = (row[0], row[1], row[2], row[3]), row[SCORE], min(share / FULL, 1) * clarity
            stir = measure_stir(scene.foreground.stillness, scene.foreground.distance, *edges) * clarity
            if (lifeless := 1 - max(fill, stir) / LIVELY) > 0:
                score *= 1 - lifeless * scene.furniture.trust(edges)
            sample = scene.sample(self._owners, owner, edges, clarity)
            sightings.append(Sighting(sample, score, fill, stir, max(row[ERRORS:])))
        return sightings


def cheapest_columns(costs: ArrayLike) -> list[int]:
    """Each row's. There must be no more rows than columns."""
    table = np.ascontiguousarray(costs, np.float64)
    chosen = np.empty(len(table), np.int32)
    assignment.assign(table, chosen)
    return list(chosen.tolist())


def is_stranger(scene: TrackedScene, track: Track, unlikeness: float) -> bool:
    """At the side of the picture, very different looks are of someone who comes in as the other goes out."""
    return unlikeness > STRANGER and track.identity.is_known and scene.exits.at_side(track.edges)


def _match(
    scene: TrackedScene, tracks: list[Track], detections: Detections, sightings: list[Sighting]
) -> list[tuple[int | None, float]]:
    """For each track, its detection and how unlike the track's identity that looks."""
    tuned, count = scene.parameters, len(sightings)
    if not tracks or not count:
        return [(None, 0.0)] * len(tracks)
    misfits, slots = np.empty((len(tracks), count)), np.array([track.slot for track in tracks], np.int32)
    association.measure_misfits(scene.bodies, slots, detections, tuned.tolerance, misfits)
    # The last columns are for having no detection, at no cost.
    costs, unlikeness = np.zeros((len(tracks), count + len(tracks))), {}
    costs[:, :count] = 1
    for row, column in zip(*(each.tolist() for each in np.nonzero(misfits < tuned.worst_misfit)), strict=True):
        track, (sample, score, fill, stir, _) = tracks[row], sightings[column]
        if score < LEAST_SCORE or (track.stands_out and max(fill, stir) < LIFELESS):
            continue
        unlikeness[row, column] = distance = track.identity.appearance.distance(sample)
        trust = sample.clarity * min(track.identity.studied_s, 1)
        if is_stranger(scene, track, distance):
            continue
        costs[row, column] = (
            misfits.item(row, column)
            - tuned.worst_misfit
            + tuned.looks_weight * trust * (distance - USUAL_UNLIKENESS)
            - tuned.score_weight * math.log(score)
            - tuned.belief_weight * min(track.belief / tuned.sure_belief, 1)
        )
    chosen = enumerate(cheapest_columns(costs))
    return [(column, unlikeness[row, column]) if column < count else (None, 0.0) for row, column in chosen]


def _sample_mask(scene: TrackedScene, track: Track) -> None:
    """Whoever the detector has missed may still show in the mask."""
    track.score = track.sample = None
    if track.piece:
        track.sample = scene.sample(scene.owners, track.slot + 1, track.edges, (1 - track.cover) * track.fill)
        track.unlikeness = track.identity.appearance.distance(track.sample)
