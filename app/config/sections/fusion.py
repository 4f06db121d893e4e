from typing import Literal, Self

from pydantic import PrivateAttr, model_validator

from roomtrack.config.home import expand_home
from roomtrack.config.network import BUILT_IN, Network, read_network
from roomtrack.config.section import Section, setting


class FusionSettings(Section):
    """How the cues become one score."""

    rule: Literal["sum", "network"] = setting(
        "sum", "sum takes the cues by their weights. network takes those that its model was trained on."
    )
    level: float = setting(
        0.5, "The cues' mean, or the network's output, that is foreground. Lower is more sensitive.", ge=0.05, le=0.95
    )
    contrast: float = setting(
        1.0,
        "How steeply the score rises around that level. Lower fills more gaps, but drops faint blobs.",
        ge=1,
        le=20,
    )
    median: bool = setting(False, "Pass the score through a 3×3 median filter before its threshold.")
    model: str | None = setting(None, "The network's file, from `roomtrack train`. Empty is the built-in one.")
    boxes: Literal["off", "velocity", "flow"] = setting(
        "off", "Fuse only around changed blobs and people's boxes, predicted by their velocity or by optical flow."
    )

    _network: Network | None = PrivateAttr(None)

    @property
    def network(self) -> Network | None:
        """None under the sum rule. It is read with the config, so that tracking reads no file."""
        return self._network

    @model_validator(mode="after")
    def _read_model(self) -> Self:
        if self.rule == "network":
            path = expand_home(self.model) if self.model else BUILT_IN
            self._network = read_network(path)
        return self
