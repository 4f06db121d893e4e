"""What light and a camera do to an example. It is cheap, so one example is shown several times, never alike."""

from dataclasses import replace

import cv2
import numpy as np

from benchmarks.training.example import HEIGHT, SIZE, WIDTH, Dice, Example

NOISE_UNIT = 24
SPARE_PX = 200
LEVELS = np.linspace(0, 1, 256)


class Exposure:
    def __init__(self, dice: Dice) -> None:
        self._dice = dice
        random = np.random.default_rng(dice.getrandbits(32))
        shape = HEIGHT + SPARE_PX, WIDTH + SPARE_PX
        grey, colour = random.normal(size=(*shape, 1)).repeat(3, 2), random.normal(size=(*shape, 3))
        noises = grey, colour, 0.8 * grey + 0.6 * colour, 2 * cv2.blur(0.8 * grey + 0.6 * colour, (2, 2))
        self._noises = [(128.5 + NOISE_UNIT * noise).clip(0, 255).astype(np.uint8) for noise in noises]
        self._lights = [self._make_light(random) for _ in range(1500)]

    def expose(self, example: Example) -> Example:
        dice, pictures = self._dice, [example.frame, example.background]
        if dice.chance(0.35):
            lit = dice.randrange(2)
            pictures[lit] = cv2.multiply(pictures[lit], dice.choice(self._lights), scale=1 / 128)
        if dice.chance(0.14):
            reach = dice.scale(0.3, 3)
            move = np.float32([[1, 0, dice.gauss(0, reach)], [0, 1, dice.gauss(0, reach)]])
            pictures[1] = cv2.warpAffine(pictures[1], move, SIZE, borderMode=cv2.BORDER_REPLICATE)
        grey, mix = self._colours()
        drift = [[dice.gauss(1, 0.02)] for _ in range(3)] if not grey else np.ones((3, 1))
        drift = np.multiply(drift, dice.scale(0.75, 1.33) if dice.chance(0.12) else dice.gauss(1, 0.015))
        if dice.chance(0.25):
            curve = (255 * LEVELS ** dice.scale(0.65, 1.6)).astype(np.uint8)
            pictures = [cv2.LUT(each, curve) for each in pictures]
        pictures = [cv2.transform(pictures[0], mix), cv2.transform(pictures[1], mix * drift)]
        if dice.chance(0.35):
            blur = dice.uniform(0.4, 1)
            pictures = [cv2.GaussianBlur(each, (3, 3), blur) for each in pictures]
        noise = dice.uniform(0, 2.5) if dice.chance(0.85) else dice.uniform(2.5, 9)
        field = self._noises[0] if grey and dice.chance(0.8) else dice.choice(self._noises)
        frame = self._add_noise(pictures[0], field, noise)
        background = self._add_noise(pictures[1], field, noise * dice.choice([0.2, 0.4, 1]))
        if dice.chance(0.08):
            frame = cv2.imdecode(cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, dice.randint(50, 92)])[1], 1)
        # As in a run's first frame.
        background = frame if example.people is None and dice.chance(0.08) else background
        return replace(example, frame=frame, background=background)

    def _colours(self) -> tuple[bool, np.ndarray]:
        dice = self._dice
        grey = dice.chance(0.15)
        saturation = 0 if grey else dice.uniform(0.4, 1.3)
        balance = [[1 if grey else dice.gauss(1, 0.08)] for _ in range(3)]
        gain = dice.uniform(0.65, 1.25) if dice.chance(0.89) else dice.uniform(0.12, 0.65)
        mix = (saturation * np.eye(3) + (1 - saturation) / 3) * balance * gain
        return grey, np.column_stack([mix, [gain * dice.uniform(-20, 30)] * 3])

    def _add_noise(self, picture: np.ndarray, field: np.ndarray, levels: float) -> np.ndarray:
        x, y = self._dice.randrange(SPARE_PX), self._dice.randrange(SPARE_PX)
        return cv2.addWeighted(
            picture, 1, field[y : y + HEIGHT, x : x + WIDTH], levels / NOISE_UNIT, -128 * levels / NOISE_UNIT
        )

    def _make_light(self, random: np.random.Generator) -> np.ndarray:
        """A factor on each pixel, with 128 for 1: uneven light, dapples, or one patch of sun or shade."""
        dice = self._dice
        cells = dice.choice([2, 3, 5, 9])
        field = cv2.resize(random.normal(size=(cells, cells + 1)), SIZE, interpolation=cv2.INTER_CUBIC)
        kind = dice.choice(["uneven", "uneven", "dapples", "patch", "patch"])
        if kind == "uneven":
            light = dice.uniform(0.03, 0.25) * field
        else:
            lit = (field > dice.uniform(0.5, 1.5)).astype(np.float32)
            if kind == "patch":
                centre = dice.uniform(0, WIDTH), dice.uniform(0, HEIGHT)
                box = centre, (dice.scale(8, 90), dice.scale(15, 130)), dice.gauss(0, 25)
                lit[:] = 0
                if dice.chance(0.5):
                    cv2.ellipse(lit, box, 1, -1)
                else:
                    cv2.fillConvexPoly(lit, cv2.boxPoints(box).astype(np.int32), 1)
            light = dice.uniform(-0.55, 0.95) * cv2.GaussianBlur(lit, (0, 0), dice.scale(0.6, 7))
        warmth = dice.uniform(0, 0.25)
        return (128 + 128 * light[..., None] * (1 - warmth, 1, 1 + warmth)).clip(25, 255).astype(np.uint8)
