"""Finding one person in two tracks."""

import math
from itertools import combinations

from roomtrack.kernels.fragments import stacked
from roomtrack.kernels.sizes import STANDING
from roomtrack.tracking import overhead, upright
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

MERGE_S, MERGE_ESTABLISHED_S = 0.36, 3.0
ISOLATED_S, ABREAST = 0.2, 0.56
ABOVE_S = 0.6
"""From above nobody hides anyone for long, so this is all the patience there is."""


def find_twins(scene: Scene) -> list[tuple[Track, Track]]:
    """Each track that has been only a part of another for long enough, with that other."""
    near = [(track, piece) for track in scene.tracks if track.has_neighbour and (piece := track.piece)]
    hosts: dict[Track, Track] = {}
    for first, second in combinations(near, 2):
        if _are_adjacent(first[0], second[0]):
            lesser, greater = (second, first) if _standing(second[0]) < _standing(first[0]) else (first, second)
            if (upright if scene.sizes.upright else overhead).is_part(scene, *lesser, *greater):
                hosts[lesser[0]] = greater[0]
    for track, _ in near:
        if track not in hosts and _walks_abreast(scene, track):
            track.isolated_s += ABREAST * scene.elapsed_s
            track.alone_s += ABREAST * scene.elapsed_s
    for track in scene.tracks:
        if track in hosts:
            track.twin_s += scene.elapsed_s / track.throng
        elif track.twin_s and track.piece:
            track.twin_s = max(track.twin_s - scene.elapsed_s, 0.0)
    most_s = math.inf if scene.sizes.upright else ABOVE_S
    return [(track, host) for track, host in hosts.items() if track.twin_s > min(_patience_s(track, host), most_s)]


def _are_adjacent(first: Track, second: Track) -> bool:
    across = abs(first.x - second.x) - (first.width + second.width) / 2
    return across <= 1 and abs(first.y - second.y) <= 0.7 * (first.height + second.height)


def absorb(scene: Scene, host: Track, twin: Track) -> None:
    if not host.piece or not twin.piece or twin.established:
        return
    if twin.confirmed or not host.established or not scene.sizes.upright or stacked(scene, host.piece, twin.piece, 0.0):
        host.piece.join(twin.piece)
        host.fit(host.piece)


def _walks_abreast(scene: Scene, track: Track) -> bool:
    """Whole and in view beside someone, which is nearly as good as being seen alone."""
    clear = track.touching and track.cover < 0.3 and track.visibility > 0.7
    return track.confirmed and track.walking and clear and scene.slimness(track.width, track.height) < STANDING


def _patience_s(track: Track, host: Track) -> float:
    """Two who have been seen well apart are two people, even while one hides the other."""
    younger = max(track, host, key=lambda one: one.born_at)
    if track.established and younger.isolated_s > ISOLATED_S:
        return MERGE_ESTABLISHED_S if host.walking else math.inf
    return 3 * MERGE_S if track.established else MERGE_S if track.confirmed else 0.0


def _standing(track: Track) -> tuple[bool, bool, float]:
    return track.confirmed, track.established, track.visibility if track.established else track.area
