"""The model file of the network that fuses the cues: plain JSON, with a version."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from roomtrack.config.section import Section
from roomtrack.config.sections.cues import CueWeights

BUILT_IN = Path(__file__).with_name("network.json")
MOST_BYTES = 1 << 20

Weights = tuple[Annotated[float, Field(ge=-1e6, le=1e6)], ...]


class Network(Section):
    format: Literal["roomtrack-network"]
    version: Literal[1]
    cues: tuple[str, ...] = Field(min_length=1)
    hidden: tuple[Weights, ...] = Field(min_length=1, max_length=256)
    """A row for each rectified unit: a weight for each cue, from 0 to 1, and then a bias."""
    output: Weights
    """The logistic unit: a weight for each hidden unit, and then a bias."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.cues) & set(CueWeights.model_fields)) != len(self.cues):
            raise ValueError("a cue is unknown or repeated")
        if {len(unit) for unit in self.hidden} != {len(self.cues) + 1} or len(self.output) != len(self.hidden) + 1:
            raise ValueError("the numbers of weights, units and cues disagree")
        return self


def read_network(path: Path) -> Network:
    """Raises a ValueError, since it is part of validating the config."""
    try:
        if not path.is_file():
            raise ValueError(f"there is no model file {path}")
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"{path} is too large to be a model")
        return Network.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ")])
        raise ValueError(f"{path} is not a model that this version of `roomtrack train` writes ({cause})") from None
