"""Every frame: predict each track, and carry it on by its part of the mask."""

from collections.abc import Callable

from roomtrack.kernels.people import fragments, motion, pieces, placing, sharing
from roomtrack.kernels.people.pieces import Piece
from roomtrack.kernels.support.compiler import prepare
from roomtrack.tracking.scene import TrackedScene

MOST_PIECES = 1024


class MaskMeasurer:
    def __init__(self) -> None:
        prepare(fragments, motion, pieces, placing, sharing)
        self._pieces = Piece.table(MOST_PIECES)
        self._rows = [Piece.at(self._pieces, row) for row in range(MOST_PIECES)]

    def measure(self, scene: TrackedScene, localise: Callable[[TrackedScene], None] | None) -> list[Piece]:
        """Set the scene's `owners` and each track's `piece`. `localise` may place people before the silhouettes do.

        Gives the pieces that no track has, which the next call overwrites.
        """
        front, bodies, slots, tuned = scene.foreground, scene.bodies, scene.slots, scene.parameters
        elapsed_s, owners = scene.elapsed_s, scene.owners
        motion.predict(
            bodies,
            slots,
            scene.width,
            scene.height,
            elapsed_s,
            tuned.acceleration,
            tuned.drift,
            tuned.coast_s,
            tuned.reach,
        )
        any_crowded = fragments.survey(bodies, slots, front.stillness, front.distance)
        if not front.blobs:
            return []
        looks = bodies, slots, scene.shapes, scene.tables, front.planes, scene.palette.levels
        if localise:
            localise(scene)
        if any_crowded:
            placing.place_bodies(*looks, front.mask)
        if any_crowded or localise:
            motion.follow_placings(bodies, slots, elapsed_s, tuned.placing_noise)
        sharing.share_pixels(*looks, front.stillness, front.runs, owners)
        count = pieces.measure_pieces(owners, front.stillness, front.distance, front.runs, self._pieces)
        return self._rows[: fragments.hand_out(bodies, slots, self._pieces, count, owners)]

    def correct(self, scene: TrackedScene) -> None:
        tuned = scene.parameters
        noises = tuned.outline_noise, tuned.crowded_noise, tuned.misfit_noise
        motion.follow_outlines(scene.bodies, scene.slots, scene.elapsed_s, *noises, tuned.bias_doubt, tuned.surprise)
