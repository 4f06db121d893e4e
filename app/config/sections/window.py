from typing import Literal

from roomtrack.config.section import Section, setting

Privacy = Literal["off", "silhouettes", "boxes"]
"""From the least private to the most."""


class WindowSettings(Section):
    """What the window and --video show."""

    privacy: Privacy = setting(
        "off", "With silhouettes or boxes, only those are drawn, and never the picture. Else off.", everyday=True
    )
    height: int = setting(600, "The picture's height on screen and in --video, in pixels.", ge=240, le=2160)
    trail_s: float = setting(2.5, "Seconds of each person's path to draw behind them. 0 draws none.", ge=0, le=60)
