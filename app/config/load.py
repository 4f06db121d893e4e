"""From a file, a preset and --set to a Config."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from roomtrack.config.presets import PRESETS
from roomtrack.config.schema import Config
from roomtrack.config.tree import Tree, merge, nest
from roomtrack.errors import RoomtrackError


def load_config(path: str | Path | None = None, *, preset: str | None = None, overrides: Sequence[str] = ()) -> Config:
    """The defaults, then the preset, then the file at `path` if one is given, then `overrides`, each KEY=VALUE."""
    written = yaml.safe_load(Path(path).read_bytes()) or {} if path else {}
    typed = nest({key: yaml.safe_load(value) for key, _, value in (text.partition("=") for text in overrides)})
    values = merge(written, {"preset": preset} if preset else {}, typed)
    return _validate(merge(nest(PRESETS.get(values.get("preset", ""), {})), values))


def with_values(config: Config, values: Mapping[str, Any]) -> Config:
    """A validated copy of `config` with these dotted keys changed."""
    return _validate(merge(config.model_dump(), nest(values)))


def camera_configs(config: Config) -> list[Config]:
    """One whole config for each camera. Without `cameras`, that is `config` itself."""
    shared = config.model_dump(exclude={"cameras"})
    return [_validate(merge(shared, camera)) for camera in config.cameras] or [config]


def _validate(values: Tree) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise RoomtrackError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
