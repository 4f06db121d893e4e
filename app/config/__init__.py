"""Settings: their schema, and how they are read from and written to YAML."""

from roomtrack.config.schema import Config

__all__ = ["Config"]
