"""What a config changes, fit to be shown."""

import re
from typing import Any

from roomtrack.config.catalogue import settings
from roomtrack.config.load import camera_configs
from roomtrack.config.problems import hide_passwords
from roomtrack.config.render import inline, plain
from roomtrack.config.schema import Config


def differences(before: Config, after: Config) -> dict[str, Any]:
    """The values in `after` that are not those in `before`, by dotted key."""
    return {
        key: each.value_in(after) for key, each in settings().items() if each.value_in(after) != each.value_in(before)
    }


def summarise(config: Config) -> list[str]:
    """A line for each setting that is not the default, and for each way in which a camera differs from the rest."""
    changes = [("", differences(Config(), config))]
    if config.cameras:
        changes += [(f"cameras.{n}.", differences(config, each)) for n, each in enumerate(camera_configs(config))]
    return [
        f"{prefix}{key}: {_shown(key, value)}"
        for prefix, values in changes
        for key, value in values.items()
        if key != "cameras"
    ]


def _shown(key: str, value: Any) -> str:
    if re.search(r"(password|secret|token)$", key):
        return "***"
    return inline(hide_passwords(value) if isinstance(value, str) else plain(value))
