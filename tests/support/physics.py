"""Whether a script for the demo room could happen."""

import math
from itertools import combinations

import numpy as np

from roomtrack.drivers.demo.layout import SOFA_SEAT, WALLS

BODY_WIDTH_M = 0.48
CLEARANCE_M = 0.2
FASTEST_M_S = 1.7
STEP_S = 0.1


def impossibilities(scene):
    """Each moment at which someone is inside another person, a wall or furniture, or moves too fast."""
    solids = [block for block in (*WALLS, *scene.furniture) if block.z[0] < 1.5]
    before = {}
    for time_s in np.arange(0, min(max((actor.clock_s for actor in scene.actors), default=0), 120), STEP_S):
        spots = {actor.id: pose[:2] for actor in scene.actors if (pose := actor.pose_at(time_s))}
        for a, b in combinations(spots, 2):
            if math.dist(spots[a], spots[b]) < BODY_WIDTH_M:
                yield f"{time_s:.1f} s: {a} walks into {b}"
        for who, spot in spots.items():
            seated = abs(spot[0] - SOFA_SEAT.hips[0]) < 0.01 and spot[1] <= SOFA_SEAT.hips[1] + 0.01
            if not seated and any(block.distance_m(spot) < CLEARANCE_M for block in solids):
                yield f"{time_s:.1f} s: {who} walks into something at {spot}"
            if math.dist(spot, before.get(who, spot)) > FASTEST_M_S * STEP_S:
                yield f"{time_s:.1f} s: {who} runs"
        before = spots
