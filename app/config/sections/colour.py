from typing import Annotated, Literal

from pydantic import Field

from roomtrack.config.section import Section, setting

Space = Literal["lab", "rg", "hsv", "ycbcr"]
Bright = Annotated[int, Field(ge=64, le=255)]


class ColourSettings(Section):
    """Colour spaces, and the Gaussian mixtures that model the colours of each person and of the room."""

    planes: Literal["ycbcr", "lab"] = setting(
        "ycbcr", "The space that the background, the cues and the tracker work in. lab is slower.", restart=True
    )
    white: tuple[Bright, Bright, Bright] = setting(
        (255, 255, 255),
        "The white point of lab: [red, green, blue] of something white, as the camera sees it. Equal values are D65.",
        restart=True,
    )
    model_space: Space = setting("lab", "The space of the mixtures, which leave out its lightness.")
    most_components: int = setting(6, "The most Gaussians in a mixture. Higher is slower.", ge=1, le=16)
    memory: int = setting(
        3, "How many earlier samples a mixture keeps as it adapts; the thesis's L. Higher is steadier.", ge=1, le=100
    )
