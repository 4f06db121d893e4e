"""Settings as nested dictionaries and lists, reached by path."""

from collections.abc import Iterator, Mapping
from typing import Any

Tree = dict[str, Any]
KeyPath = tuple[str | int, ...]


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
    tree: Tree = {}
    for key, value in values.items():
        tree = assign(tree, tuple(key.split(".")), value)
    return tree


def assign(tree: Any, path: KeyPath, value: Any) -> Any:
    """A copy of `tree` with `value` at `path`. A list index must exist; sections are made as needed."""
    if not path:
        return value
    head, rest = path[0], path[1:]
    if isinstance(head, int):
        return [assign(item, rest, value) if index == head else item for index, item in enumerate(tree)]
    section = tree if isinstance(tree, Mapping) else {}
    return {**section, head: assign(section.get(head), rest, value)}


def without(tree: Tree, path: KeyPath) -> Tree:
    """A copy of `tree` with nothing at `path`."""
    head, rest = str(path[0]), path[1:]
    if not rest:
        return {key: value for key, value in tree.items() if key != head}
    return {**tree, head: without(tree[head], rest)} if isinstance(tree.get(head), dict) else tree


def children(tree: Any) -> Mapping[Any, Any]:
    """A section's values by name, or a list's by index."""
    if isinstance(tree, list | tuple):
        return dict(enumerate(tree))
    return tree if isinstance(tree, Mapping) else {}


def leaves(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The paths that `value`, put at `path`, gives a value to."""
    if isinstance(value, Mapping):
        for key, child in value.items():
            yield from leaves(child, (*path, key))
    else:
        yield path
