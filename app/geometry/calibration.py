"""From a rectangle on the floor and one known height to a camera matrix.

The rectangle fixes the floor's homography, which is three of the matrix's four columns. The known height fixes the
fourth up to one number: how much nearer the camera the head is than the foot. That number is chosen so that the
camera is as ordinary as it can be, with its axis through the middle of an unskewed picture.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from roomtrack.model import Point

Matrix = NDArray[np.float64]

MIN_CORNER_AREA = 1e-3
"""Of the parallelogram on each corner's two sides, as a share of the picture."""
MIN_HEIGHT_LENGTH = 0.02
HEAD_DEPTH_RATIOS = np.linspace(0.25, 1.6, 2701)
# How far a real camera strays from the ordinary one. The lens matters only from overhead, where nothing else tells.
CENTRE_SPREAD = 0.1
SKEW_SPREAD = 0.05
USUAL_ASPECT, LOG_ASPECT_SPREAD = 1.45, 0.25
USUAL_FOCAL_WIDTHS, LOG_FOCAL_SPREAD = 0.8, 2.0
IMPOSSIBLE_ODDNESS = 16.0
UNDER_FLOOR_ODDNESS = 9.0
"""From far away a camera and its mirror image fit alike, so the one above the floor gets the benefit of the doubt."""


def camera_matrix(corners: Sequence[Point], sides_m: Point, foot: Point, head: Point, height_m: float) -> Matrix:
    """(3, 4), from metres to picture fractions; the last row is positive in front. ValueError says what is wrong."""
    homography = _homography(corners, sides_m)
    ground = np.linalg.solve(homography, (*foot, 1.0))
    if ground[2] <= 0:
        raise ValueError("foot is above the horizon that the corners imply, so it is not on that floor")
    if np.hypot(*np.subtract(head, foot)) < MIN_HEIGHT_LENGTH:
        raise ValueError("foot and head are almost the same point; choose something that looks taller in the picture")
    verticals = (np.outer(HEAD_DEPTH_RATIOS, (*head, 1.0)) - (*foot, 1.0)) / (ground[2] * height_m)
    oddness = _oddness(homography, verticals)
    above_floor = np.linalg.solve(homography, verticals.T)[2] < 0
    best = np.nanargmin(oddness + UNDER_FLOOR_ODDNESS * ~above_floor)
    if not above_floor[best]:
        raise ValueError("these points put the camera under the floor; are foot and head the wrong way round?")
    if best in (0, len(verticals) - 1) and oddness[best] > IMPOSSIBLE_ODDNESS:
        raise ValueError("no camera sees the corners like this; check sides_m, or mark a larger rectangle")
    return np.insert(homography, 2, verticals[best], axis=1)


def _homography(corners: Sequence[Point], sides_m: Point) -> Matrix:
    points = np.column_stack([corners, np.ones(4)])
    turns = np.array([np.linalg.det(np.roll(points, shift, axis=0)[:3]) for shift in range(4)])
    if np.abs(turns).min() < MIN_CORNER_AREA:
        raise ValueError("three of the corners are almost in a line; mark a larger rectangle")
    if turns.min() < 0 < turns.max():
        raise ValueError("the corners cannot be a rectangle's; list them in order, going round it")
    # In space, the third corner is the second plus the fourth less the first. That gives each corner's depth.
    first, second, third, fourth = points
    depths = np.linalg.solve(np.column_stack([second, -third, fourth]), first)
    return np.column_stack(
        [(depths[0] * second - first) / sides_m[0], (depths[2] * fourth - first) / sides_m[1], first]
    )


def _oddness(homography: Matrix, verticals: Matrix) -> Matrix:
    """How unusual a camera each candidate column makes, read from M Mᵀ = K Kᵀ."""
    conic = homography[:, :2] @ homography[:, :2].T + verticals[:, :, None] * verticals[:, None, :]
    with np.errstate(all="ignore"):
        conic /= conic[:, 2:, 2:]
        centre_x, centre_y = conic[:, 0, 2], conic[:, 1, 2]
        focal_y = np.sqrt(conic[:, 1, 1] - centre_y**2)
        skew = (conic[:, 0, 1] - centre_x * centre_y) / focal_y
        focal_x = np.sqrt(conic[:, 0, 0] - centre_x**2 - skew**2)
        strays = (
            (centre_x - 0.5) / focal_x / CENTRE_SPREAD,
            (centre_y - 0.5) / focal_y / CENTRE_SPREAD,
            skew / focal_x / SKEW_SPREAD,
            np.log(focal_y / focal_x / USUAL_ASPECT) / LOG_ASPECT_SPREAD,
            np.log(focal_x / USUAL_FOCAL_WIDTHS) / LOG_FOCAL_SPREAD,
        )
    return np.asarray(np.square(strays).sum(axis=0))
