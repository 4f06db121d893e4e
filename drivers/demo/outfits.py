"""What people look like."""

import colorsys
from dataclasses import dataclass

import numpy as np

from roomtrack.drivers.demo.layout import Colour


@dataclass(frozen=True)
class Outfit:
    top: Colour
    trousers: Colour
    height_m: float = 1.75
    skin: Colour = (128, 156, 204)
    hair: Colour = (34, 44, 62)
    belt: Colour | None = None
    """A broad band round the waist."""
    short_sleeves: bool = False


RED = Outfit((52, 54, 176), (92, 62, 44), 1.78)
BLUE = Outfit((172, 108, 48), (58, 56, 56), 1.68, skin=(72, 98, 142), hair=(24, 24, 28), short_sleeves=True)
GREEN = Outfit((78, 134, 62), (44, 54, 72), 1.84, hair=(62, 104, 146))
YELLOW = Outfit((60, 186, 222), (74, 52, 66), 1.62, skin=(104, 138, 186), short_sleeves=True)
DISTINCT = (RED, BLUE, GREEN, YELLOW)

# Dark tops over jeans: they differ in shade and build only.
SIMILAR = (
    Outfit((96, 62, 48), (84, 64, 52), 1.86),
    Outfit((108, 72, 58), (74, 58, 50), 1.62),
    Outfit((88, 64, 56), (96, 72, 56), 1.74),
    Outfit((104, 62, 60), (68, 58, 54), 1.68),
)

_TROUSERS = ((92, 62, 44), (132, 96, 68), (40, 38, 38), (84, 84, 86), (104, 132, 150), (46, 62, 88), (58, 80, 66))
_SKINS = ((140, 168, 214), (128, 156, 204), (104, 138, 186), (72, 98, 142), (52, 68, 100))
_HAIRS = ((24, 24, 28), (34, 44, 62), (62, 104, 146), (150, 150, 152), (36, 62, 122))


def random_outfit(random: np.random.Generator) -> Outfit:
    red, green, blue = colorsys.hsv_to_rgb(random.random(), random.uniform(0.05, 0.8), random.uniform(0.2, 0.85))
    trousers, skin, hair = (choices[random.integers(len(choices))] for choices in (_TROUSERS, _SKINS, _HAIRS))
    top = (round(255 * blue), round(255 * green), round(255 * red))
    return Outfit(top, trousers, random.uniform(1.55, 1.92), skin, hair, short_sleeves=random.random() < 0.3)
