"""Settings as nested dictionaries, and by dotted key."""

from collections.abc import Mapping
from typing import Any

Tree = dict[str, Any]


def merge(*layers: Mapping[str, Any]) -> Tree:
    """Later layers win. Sections merge; a list is replaced whole."""
    merged: Tree = {}
    for layer in layers:
        for key, value in layer.items():
            both_sections = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
            merged[key] = merge(merged[key], value) if both_sections else value
    return merged


def nest(values: Mapping[str, Any]) -> Tree:
    """{"a.b": 1} as {"a": {"b": 1}}."""
    layers = []
    for key, value in values.items():
        for part in reversed(key.split(".")):
            value = {part: value}
        layers.append(value)
    return merge(*layers)
