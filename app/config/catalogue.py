"""Every setting in the schema, by dotted key."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any, cast

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from roomtrack.config.schema import Config


@dataclass(frozen=True, slots=True)
class Setting:
    key: str
    field: FieldInfo
    everyday: bool = False
    restart: bool = False
    search: tuple[float, float] | None = None

    def value_in(self, config: Config) -> Any:
        return reduce(getattr, self.key.split("."), config)


@cache
def settings() -> Mapping[str, Setting]:
    """In the schema's order."""
    return {setting.key: setting for setting in _walk(Config, "")}


def _walk(section: type[BaseModel], prefix: str) -> Iterator[Setting]:
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from _walk(type(field.default), f"{prefix}{name}.")
        else:
            yield Setting(prefix + name, field, **cast(dict[str, Any], field.json_schema_extra or {}))
