"""Settings: their schema, and how they are read from and written to YAML."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from roomtrack.config.load import camera_configs, load_config, with_values
    from roomtrack.config.schema import Config

__all__ = ["Config", "camera_configs", "load_config", "with_values"]

if not TYPE_CHECKING:
    # Names load on first use, so that a command's help can list the presets without waiting for pydantic.
    def __getattr__(name: str) -> object:
        if name in __all__:
            return getattr(import_module("roomtrack.config.load"), name)
        raise AttributeError(f"module 'roomtrack.config' has no attribute {name!r}")
