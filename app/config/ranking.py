"""How a preset goes beneath the values that a user gives."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from roomtrack.config.tree import Tree, merge, nest

M = TypeVar("M", bound=BaseModel)


def validate_over(preset: Mapping[str, object], given: Tree, validate: Callable[[Tree], M]) -> M:
    """The preset's values count as unset, like defaults, so that a camera or a copy can take another preset."""
    given = {name: _as_tree(value) for name, value in given.items()}
    model = validate(merge(nest(preset), given))
    _keep_set(model, given)
    return model


def _as_tree(value: Any) -> Any:
    return value.model_dump(exclude_unset=True) if isinstance(value, BaseModel) else value


def _keep_set(model: BaseModel, given: Tree) -> None:
    model.model_fields_set.intersection_update(given)
    for name, value in given.items():
        if isinstance(value, dict) and isinstance(section := getattr(model, name), BaseModel):
            _keep_set(section, value)
