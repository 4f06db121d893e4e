"""Dotted keys, as typed after --set."""

from roomtrack.config.problems import ConfigError, dotted
from roomtrack.config.reading import unknown_setting
from roomtrack.config.schema import Config
from roomtrack.config.shape import Shape, shape_of
from roomtrack.config.tree import KeyPath, Tree, children


def resolve_key(key: str, values: Tree, place: str) -> tuple[KeyPath, Shape]:
    """Where `key` leads in `values`. An item of a list, such as a camera, goes by its name or its position from 0."""
    path: KeyPath = ()
    shape, here = shape_of(Config), values
    for name in key.split("."):
        part = _position(name, here, path, place) if shape.item_types and not shape.holds_names else name
        if (child := shape.child(part)) is None:
            raise ConfigError(f"{place}: {unknown_setting(name, shape, path)}")
        path, shape, here = (*path, part), child, children(here).get(part, {})
    return path, shape


def _position(name: str, items: object, path: KeyPath, place: str) -> int:
    names = {str(children(item).get("name")): index for index, item in children(items).items()}
    positions: dict[str, int] = names | {str(index): index for index in children(items)}
    if name not in positions:
        raise ConfigError(f"{place}: {dotted(path)} has no item '{dotted([name])}'. Give a name, or a position from 0.")
    return positions[name]
