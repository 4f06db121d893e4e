"""The calibrated floor: between the picture and metres."""

from collections.abc import Sequence

import numpy as np

from roomtrack.geometry.calibration import camera_matrix
from roomtrack.model import Point

_TINY = 1e-9


class Floor:
    """A pinhole camera over a flat floor. `config.floor.fit()` makes one.

    Picture points are (u, v): fractions of the width and height from the top left. Floor points are (x, y) in metres
    from the first corner, x towards the second and y towards the fourth; z is up. The methods are plain arithmetic on
    floats, and answer None where there is no answer: above the horizon, or behind the camera.
    """

    def __init__(self, corners: Sequence[Point], sides_m: Point, foot: Point, head: Point, height_m: float) -> None:
        self.matrix = camera_matrix(corners, sides_m, foot, head, height_m)
        """(3, 4) float64: (x, y, z, 1) to (u, v, 1) times a number that is positive in front of the camera."""
        self.inverse = np.linalg.inv(self.matrix[:, [0, 1, 3]])
        """(3, 3) float64: (u, v, 1) to (x, y, 1) times a number that is positive below the horizon."""
        x, y, z = np.linalg.solve(self.matrix[:, :3], -self.matrix[:, 3]).tolist()
        self.camera_m: tuple[float, float, float] = (x, y, z)
        self._forward: list[float] = self.matrix.ravel().tolist()
        self._backward: list[float] = self.inverse.ravel().tolist()

    def to_floor(self, u: float, v: float) -> Point | None:
        xu, xv, x1, yu, yv, y1, wu, wv, w1 = self._backward
        w = wu * u + wv * v + w1
        if w < _TINY:
            return None
        return (xu * u + xv * v + x1) / w, (yu * u + yv * v + y1) / w

    def to_picture(self, x_m: float, y_m: float, z_m: float = 0.0) -> Point | None:
        ux, uy, uz, u1, vx, vy, vz, v1, wx, wy, wz, w1 = self._forward
        w = wx * x_m + wy * y_m + wz * z_m + w1
        if w < _TINY:
            return None
        return (ux * x_m + uy * y_m + uz * z_m + u1) / w, (vx * x_m + vy * y_m + vz * z_m + v1) / w

    def height_m(self, u: float, v: float, top_v: float) -> float | None:
        """The height of an upright thing that stands at (u, v) and reaches the row `top_v`.

        None too where no height reaches that row, as happens under an overhead camera.
        """
        wu, wv, w1 = self._backward[6:]
        nearness = wu * u + wv * v + w1
        rise = self._forward[10] * top_v - self._forward[6]
        if nearness < _TINY or abs(rise) < _TINY:
            return None
        height_m = (v - top_v) / (nearness * rise)
        return height_m if height_m >= 0 and 1 / nearness + self._forward[10] * height_m > 0 else None
