"""Unquoted YAML text, read as the type that the schema expects there rather than by YAML's own guess."""

import re
from types import NoneType

from roomtrack.config.shape import Shape

NULLS = ("", "~", "null", "none")
BOOLEANS = {"true": True, "false": False}
SWITCHES = {"on": True, "off": False, "yes": True, "no": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,30}")
_DECIMAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?")


def read_scalar(text: str, shape: Shape, *, quoted: bool = False) -> object:
    """Text that fits nothing comes back as it is, for validation to accept or refuse."""
    word = text.lower()
    for choice in shape.choices:
        if choice.lower() == word and text not in shape.choices:
            return choice
    if text in shape.choices or (quoted and text):
        return text
    if word in NULLS and NoneType in shape.scalars:
        return None
    if bool in shape.scalars:
        # Where text is allowed too, as in a camera's features, "Off" is the name of a mode.
        truths = BOOLEANS if str in shape.scalars else BOOLEANS | SWITCHES
        if word in truths:
            return truths[word]
    if shape.scalars & {int, float} and _DECIMAL.fullmatch(word):
        return int(word) if _INTEGER.fullmatch(word) else float(word)
    if word in BOOLEANS and (switch := "on" if BOOLEANS[word] else "off") in shape.choices:
        return switch
    return text
