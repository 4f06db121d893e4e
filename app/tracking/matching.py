"""Who is who after an occlusion."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from roomtrack.tracking.scene import Scene
from roomtrack.tracking.track import Track

SWAP_MARGIN = 0.12
SETTLED_S = 0.7


def settle_with_rivals(scene: Scene, track: Track) -> None:
    """Ids given during an occlusion are provisional, until the best assignment by looks confirms them (8.2.2)."""
    if track.visibility <= 0.6 or track.cover >= 0.3:
        return
    group = [track, *track.rivals]
    costs = np.zeros((len(group), len(group)))
    for row, body in enumerate(group):
        if body.piece and body.visibility > 0.5:
            sample = body.sample if body.sampled_at == scene.now else scene.sample(body.piece, body.edges)
            costs[row] = [other.identity.appearance.distance(sample) for other in group]
    costs -= SWAP_MARGIN * np.eye(len(group))
    chosen = linear_sum_assignment(costs)[1].tolist()
    track.doubts = track.doubts + 1 if chosen[0] else 0
    if track.doubts >= 2:
        for body, identity in zip(group, [group[column].identity for column in chosen], strict=True):
            scene.assign(body, identity)
            body.doubts = 0
    elif not track.doubts and scene.now - track.mixed_at > SETTLED_S:
        track.rivals.clear()
