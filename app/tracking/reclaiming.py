"""Nobody appears out of a group who did not go into it (thesis 7.2.2)."""

from roomtrack.tracking.scene import Scene

NEAR_THEM, LEAST_GAIN = 0.2, 0.17
"""How near their looks a new body must be, and how much nearer than the pixels that they have now."""
LEAST_AREA = 0.4
"""Of theirs."""


def reclaim_bodies(scene: Scene) -> None:
    """Move whoever was left behind on another member of a group to the new body that is plainly theirs.

    It may be anywhere by now, since that member has carried their track along.
    """
    stranded = [
        person for person in scene.tracks if person.unlikeness > LEAST_GAIN and person.touching and person.confirmed
    ]
    for body in scene.tracks.copy() if stranded else []:
        is_new = not body.confirmed or body.provisional_until > scene.now
        if not (is_new and body.piece and body.hits > 2 and not scene.at_border(body.origin)):
            continue
        distances = {
            person: person.identity.appearance.distance(body.sample)
            for person in stranded
            if person.alive
            and person.born_at < body.born_at
            and (body.confirmed or body.piece.area > LEAST_AREA * person.area)
        }
        owner = min(distances, key=distances.__getitem__, default=None)
        if owner and distances[owner] < min(NEAR_THEM, owner.unlikeness - LEAST_GAIN):
            owner.fit(body.piece)
            owner.unlikeness = distances[owner]
            owner.velocity_x, owner.velocity_y, owner.covered_s = body.velocity_x, body.velocity_y, 0.0
            stranded.remove(owner)
            scene.remove(body)
