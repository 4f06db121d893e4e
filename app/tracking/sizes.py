"""How large one person is at each place in the picture, learnt from those who walk alone."""

import math

UPRIGHT_SLIMNESS = 0.4
LEAST_S, MEMORY_S = 0.7, 120.0
POSTURE_MEMORY_S = 30.0
POSTURE_PRIOR_S = 0.2
SLIM, FLAT_SLIMNESS = 0.6, 0.99
STANDING = 0.45
"""Anything slimmer is one person standing, whatever the camera is thought to be."""
UPRIGHT_VOTES = 6.1
LONGEST_FROM_ABOVE = 2.1


class Sizes:
    """Height is a line in the row of the feet. From overhead, it is the side of a square as large as the box."""

    def __init__(self) -> None:
        self.upright = True
        self._posture_s, self._flat_share = POSTURE_PRIOR_S, 0.0
        self._forget()

    def _forget(self) -> None:
        self.aspect = UPRIGHT_SLIMNESS if self.upright else 1.0
        self.fill = 0.55
        self._weight_s = self._foot = self._height = self._variance = self._covariance = self._slope = self._range = 0.0

    def height(self, foot_y: float) -> float | None:
        """None where too little has been seen to say."""
        if self._weight_s < LEAST_S or (self.upright and abs(foot_y - self._foot) > self._range):
            return None
        return max(self._height + self._slope * (foot_y - self._foot), 0.3 * self._height)

    def area(self, height: float) -> float:
        return self.fill * self.aspect * height * height

    def stature(self, width: float, height: float) -> float:
        """A box's size, as `height` measures it."""
        return height if self.upright else math.sqrt(width * height)

    def vote_on_posture(self, slimness: float, weight_s: float) -> None:
        """`slimness` is a walker's true width over height. If nearly all are as wide as tall, the camera looks down."""
        weight_s *= UPRIGHT_VOTES if slimness < SLIM else slimness > FLAT_SLIMNESS
        self._posture_s = min(self._posture_s + weight_s, POSTURE_MEMORY_S)
        self._flat_share += weight_s / self._posture_s * ((slimness > FLAT_SLIMNESS) - self._flat_share)
        if self.upright != (self._flat_share < (0.6 if self.upright else 0.4)):
            self.upright = not self.upright
            self._forget()

    def learn(self, foot_y: float, width: float, height: float, area: float, weight_s: float) -> None:
        if not self.upright:
            if max(width, height) > LONGEST_FROM_ABOVE * min(width, height):
                return
            width = height = self.stature(width, height)
        if expected := self.height(foot_y):
            weight_s /= 1 + (math.log(height / expected) / 0.15) ** 2
        self._weight_s += weight_s * (1 - self._weight_s / MEMORY_S)
        share = weight_s / self._weight_s
        foot_step, height_step = foot_y - self._foot, height - self._height
        self._foot += share * foot_step
        self._height += share * height_step
        self._variance = (1 - share) * (self._variance + share * foot_step * foot_step)
        self._covariance = (1 - share) * (self._covariance + share * foot_step * height_step)
        self._slope = max(self._covariance / (self._variance + 4), 0.0)
        self._range = 3 * math.sqrt(self._variance) + 0.3 * self._height
        most = 0.2 + 3 * share
        self.aspect += share * min(max(width / height - self.aspect, -most), most)
        self.fill += share * (area / (width * height) - self.fill)
