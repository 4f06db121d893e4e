"""Paths that start with ~."""

import os
from pathlib import Path


def expand_home(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on a file named ~name
