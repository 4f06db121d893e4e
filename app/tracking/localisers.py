"""Ways to improve on a predicted position, before the foreground is shared out."""

from collections.abc import Callable

from roomtrack.kernels import bodies, placing
from roomtrack.kernels.arrays import Doubles2
from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

Localiser = Callable[[Scene, list[Track], Doubles2], None]
"""Moves tracks, and their rows in the table of bodies."""


def place_by_silhouette(scene: Scene, tracks: list[Track], table: Doubles2) -> None:
    if any(track.crowded for track in tracks):
        front = scene.foreground
        placing.place_bodies(table, scene.shapes, scene.tables, front.planes, scene.palette.levels, front.mask)
        for track, row in zip(tracks, table.tolist(), strict=True):
            track.x, track.y = row[bodies.X], row[bodies.Y]
