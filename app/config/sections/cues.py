from typing import Annotated, Self

from pydantic import Field, model_validator

from roomtrack.config.section import Section, setting

Level = Annotated[int, Field(ge=0, le=255)]


def _weight(default: float, explanation: str) -> float:
    return setting(default, explanation, ge=0, le=1000)


class CueWeights(Section):
    """How much each cue counts in the sum rule. A cue with a weight of 0 is not computed."""

    difference: float = _weight(1.0, "Distance from the background, allowing for shadow, noise and shake.")
    delta_e: float = _weight(0.0, "The colour difference ΔE from the background.")
    kalman: float = _weight(0.0, "The Kalman mask: any band passes its own adaptive threshold.")
    ratio: float = _weight(0.0, "How much the ratio to the background varies in each block.")
    gradient: float = _weight(0.0, "Edges in the difference of lightness, which soft shadows lack.")
    colour: float = _weight(0.0, "The probability that a colour is the person's and not the room's.")
    three_frame: float = _weight(0.0, "Difference from both of the last two frames. It sees only what moves.")
    chroma_key: float = _weight(0.0, "Distance from the colour of a plain backdrop.")

    @property
    def in_use(self) -> dict[str, float]:
        return {name: weight for name, weight in self if weight}

    @model_validator(mode="after")
    def _one_in_use(self) -> Self:
        if not self.in_use:
            raise ValueError("at least one cue needs a weight above 0")
        return self


class CueSettings(Section):
    """The constants of single cues. They all follow detection.threshold too."""

    kalman_growth: float = setting(
        0.5,
        "How fast the Kalman threshold rises, per second, under foreground that is not a person; the thesis's k. "
        "Lower is more sensitive.",
        ge=0,
        le=20,
    )
    ratio_block_px: int = setting(20, "The side of the ratio cue's blocks, in working pixels.", ge=2, le=200)
    backdrop: tuple[Level, Level, Level] | None = setting(
        None, "The chroma key's [red, green, blue], as the camera sees it. Empty learns it from the picture."
    )
    backdrop_tolerance: float = setting(
        0.25, "How far the backdrop's colour may stray, as a share of it. Lower is more sensitive.", ge=0, le=1
    )
    backdrop_props: bool = setting(
        True, "Let furniture stand before the backdrop, by using the difference cue there. false keys on colour alone."
    )
