"""The light in the room, and the state of the camera."""

from typing import NamedTuple


class Conditions(NamedTuple):
    light: float = 1.0
    """The ceiling light, as a factor on the picture's values."""
    sun: float = 0.0
    """Light added in a sharp patch on the floor and furniture, about a fifth of the picture."""
    lamp: float = 0.0
    """Warm light added in a soft pool on the right."""
    shadow_length: float = 0.35
    """As a share of the height of what casts it."""
    shadow_depth: float = 0.25
    """The share of light that a shadow takes away."""
    reflection: float = 0.0
    """How much the floor mirrors, 0 to 1."""
    screen: float = 0.0
    """The brightness of the video on the wall screen, 0 to 1."""
    gain: float = 1.0
    warmth: float = 0.0
    """White balance: red gains this share and blue loses it."""
    grey: float = 0.0
    """1 for a camera without colour."""
    infrared: float = 0.0
    """1 for night mode: grey, lit from the camera, and with most dyes pale."""
    noise: float = 2.0
    """The sensor's, as a standard deviation in grey levels."""
    shake: float = 0.0
    """How far the picture trembles, as a share of its width."""
    knock: float = 0.0
    """How far the picture has slid to the right, and half as far down, as a share of its width."""
