"""Check values against the schema, and say in the user's terms what is wrong."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from roomtrack.config.problems import MAX_PROBLEMS, ConfigError, dotted, hide_passwords
from roomtrack.config.schema import Config
from roomtrack.config.tree import KeyPath, Tree, children

_ADVICE = {
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
    "extra_forbidden": "is not a setting",
    "finite_number": "should be a finite number",
    "float_parsing": "should be a number",
    "float_type": "should be a number",
    "int_from_float": "should be a whole number",
    "int_parsing": "should be a whole number",
    "int_type": "should be a whole number",
    "missing": "is missing",
    "string_too_short": "is empty or too short",
    "string_unicode": "is not UTF-8 text; if it names a file, rename that",
    "too_long": "has {actual_length} items, and should have at most {max_length}",
    "too_short": "has {actual_length} items, and should have at least {min_length}",
    "tuple_type": "should be a list, in [brackets]",
    "value_error": "{error}",
}
_NUMBER_HINTS = (
    (r"[-+]?\d+,\d+", "Write decimals with a point, and no thousands separator."),
    (r"[\d.]+ ?[:/] ?[\d.]+", "Write a ratio as one number, such as 1.333 for 4:3, and a time in seconds."),
    (r"[-+]?[\d.]+ ?(%|[a-zA-Z]+)", "Leave out the unit."),
    (r"\S+\s+\w+[:=].*", "A colon and a space must follow the name on the next line."),
)


def validate(values: Tree, places: Mapping[KeyPath, str] | None = None, camera: KeyPath = ()) -> Config:
    """`places` says where values were written. `camera` is the path of the entry that these values were merged from."""
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        raise ConfigError(
            *_problems(error.errors(include_url=False)[:MAX_PROBLEMS], values, places or {}, camera)
        ) from None


def place_of(path: KeyPath, places: Mapping[KeyPath, str]) -> str:
    """The start of a message about `path`."""
    known = (path[:length] for length in range(len(path), -1, -1) if path[:length] in places)
    place = next((places[part] for part in known), None)
    return "".join(f"{part}: " for part in (place, dotted(path)) if part)


def _problems(errors: list[ErrorDetails], values: Tree, places: Mapping[KeyPath, str], camera: KeyPath) -> list[str]:
    by_path: dict[KeyPath, list[ErrorDetails]] = {}
    for error in errors:
        by_path.setdefault(_written_path(error, values), []).append(error)
    # A list with a bad item is also called too short, which would mislead.
    parents = {path[:length] for path in by_path for length in range(len(path))}
    return [
        place_of((*camera, *path), places) + _advice(alternatives)
        for path, alternatives in by_path.items()
        if path not in parents
    ]


def _written_path(error: ErrorDetails, values: Any) -> KeyPath:
    """The error's location, without the names that pydantic gives to the members of a union."""
    path = []
    for part in error["loc"]:
        if part in children(values):
            path.append(part)
            values = values[part]
    return (*path, error["loc"][-1]) if error["type"] == "missing" else tuple(path)


def _advice(alternatives: list[ErrorDetails]) -> str:
    advice = ", or ".join(dict.fromkeys(_phrase(error) for error in alternatives))
    given = alternatives[0]["input"]
    if isinstance(given, str) and "number" in advice:
        hints = [hint for pattern, hint in _NUMBER_HINTS if re.fullmatch(pattern, given[:100])]
        return " ".join([f"{advice}.", *hints[:1]])
    return f"{advice}."


def _phrase(error: ErrorDetails) -> str:
    if error["type"] in _ADVICE:
        phrase = _ADVICE[error["type"]].format_map(error.get("ctx", {}))
    else:
        phrase = re.sub(r"^\w+ should", "should", error["msg"])
    if isinstance(given := error["input"], str):
        phrase = phrase.replace(given, hide_passwords(given))
    return " ".join(phrase.split()).rstrip(".")
