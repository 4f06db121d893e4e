"""What the schema expects at each place in a config."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from roomtrack.config.schema import Config


@dataclass(frozen=True, eq=False)
class Shape:
    """The alternatives that a type allows. A type that is not understood counts as text, for pydantic to read."""

    choices: tuple[str, ...]
    scalars: frozenset[type]
    section: type[BaseModel] | None = None
    value_type: Any = None
    """Of a dictionary."""
    item_types: tuple[Any, ...] = ()
    """Of a list: one for each position, and the last for all further ones."""

    @property
    def holds_names(self) -> bool:
        return self.section is not None or self.value_type is not None

    @property
    def fields(self) -> Mapping[str, FieldInfo]:
        return self.section.model_fields if self.section else {}

    def child(self, part: str | int) -> "Shape | None":
        """None if there is no such name, or if this is not a list."""
        if isinstance(part, int):
            return shape_of(self.item_types[min(part, len(self.item_types) - 1)]) if self.item_types else None
        if self.section is Config and part == "cameras":
            return shape_of(tuple[Config, ...])
        if part in self.fields:
            return shape_of(self.fields[part].annotation)
        return None if self.value_type is None else shape_of(self.value_type)


def shape_of(annotation: Any) -> Shape:
    return _analyse(annotation)


@cache
def _analyse(annotation: Any) -> Shape:
    choices: list[str] = []
    scalars: set[type] = set()
    containers: dict[str, Any] = {}
    for option in _alternatives(annotation):
        kind, arguments = get_origin(option) or option, get_args(option)
        if not isinstance(kind, type):
            choices += [option] if isinstance(option, str) else []
            scalars |= set() if isinstance(option, str) else {type(option)}
        elif issubclass(kind, BaseModel):
            containers["section"] = kind
        elif issubclass(kind, Mapping):
            containers["value_type"] = arguments[1]
        elif issubclass(kind, Sequence | Set) and kind is not str:
            containers["item_types"] = tuple(item for item in arguments or (Any,) if item is not ...)
        else:
            scalars.add(kind if kind in (bool, int, float, NoneType) else str)
    return Shape(tuple(choices), frozenset(scalars), **containers)


def _alternatives(annotation: Any) -> Iterator[Any]:
    """Types, and the values of literals and enumerations."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        yield from (NoneType, bool, float, str, list[Any], dict[str, Any])
    elif origin is Annotated:
        yield from _alternatives(arguments[0])
    elif origin in (Union, UnionType):
        for argument in arguments:
            yield from _alternatives(argument)
    elif origin is Literal:
        yield from arguments
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from (member.value for member in annotation)
    else:
        yield annotation
