"""Mistakes in a config. A message gives the place and the fix but never the text found, which may be a password."""

import re
from collections.abc import Iterable

from roomtrack.errors import RoomtrackError

MAX_PROBLEMS = 50

_LOGIN = re.compile(r"^(\w+://)?.*@", re.DOTALL)
_QUERY = re.compile(r"^(\w+://.*?)(?:[?;]|(?:pass|pwd|token|secret)[a-z]{0,9}=).*", re.IGNORECASE | re.DOTALL)


class ConfigError(RoomtrackError):
    """The message is the first problem. `problems` has them all."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = tuple(dict.fromkeys(problems))

    def __str__(self) -> str:
        first, *others = self.problems
        return f"{first} (and {len(others)} more, which `roomtrack check` lists)" if others else first


def hide_passwords(text: str) -> str:
    """An address without its login or its query."""
    return _QUERY.sub(r"\1...", _LOGIN.sub(r"\1***@", text))


def dotted(path: Iterable[str | int]) -> str:
    """A path as --set takes it. A key that is not a plain word may be a mistyped password, and is left out."""
    return ".".join(str(part) if re.fullmatch(r"[\w.-]{1,40}", str(part)) else "..." for part in path)
