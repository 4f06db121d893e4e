"""The config that `roomtrack init` writes."""

import inspect
import textwrap

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from roomtrack.config.catalogue import settings
from roomtrack.config.reference import allowed_values
from roomtrack.config.render import commented_default, entry_lines, plain
from roomtrack.config.schema import Config

WIDTH = 100
HEADER = """\
# roomtrack's settings. Save this file, and a running tracker uses it within a second.
# `roomtrack check` finds mistakes.
#
# The everyday settings come first. Each of the others shows its default after a '#', which you
# remove to change it. While the '#' is there, presets and better defaults can still reach it.
"""
DIVIDER = "# ---- Rarely needed from here on ".ljust(WIDTH, "-")


def template() -> str:
    names = sorted(Config.model_fields, key=_rank)
    everyday = [name for name in names if _everyday_count(name)]
    blocks = [_block(name, Config.model_fields[name], "") for name in names]
    blocks.insert(len(everyday), [DIVIDER])
    return "\n".join([HEADER, *("\n".join(block) + "\n" for block in blocks)])


def _rank(name: str) -> tuple[bool, int]:
    """A section can appear only once, so those that bring the fewest rare settings with them go first."""
    everyday = _everyday_count(name)
    return not everyday, len(_keys_under(name)) - everyday if everyday else 0


def _keys_under(key: str) -> list[str]:
    return [other for other in settings() if f"{other}.".startswith(f"{key}.")]


def _everyday_count(key: str) -> int:
    return sum(settings()[other].everyday for other in _keys_under(key))


def _block(key: str, field: FieldInfo, indent: str) -> list[str]:
    name = key.rpartition(".")[2]
    if not isinstance(field.default, BaseModel):
        live = settings()[key].everyday
        lines = entry_lines(name, plain(field.default)) if live else [commented_default(name, field.default)]
        return [*_comment(_explanation(key), indent), *(indent + line for line in lines)]
    section = type(field.default)
    lines = [*_comment(inspect.cleandoc(section.__doc__ or ""), indent), f"{indent}{name}:"]
    for child in sorted(section.model_fields, key=lambda child: not _everyday_count(f"{key}.{child}")):
        lines += _block(f"{key}.{child}", section.model_fields[child], indent + "  ")
    return lines


def _explanation(key: str) -> str:
    setting = settings()[key]
    notes = [setting.field.description, allowed_values(setting), "Needs a restart." if setting.restart else ""]
    return " ".join(note for note in notes if note)


def _comment(text: str, indent: str) -> list[str]:
    prefix = f"{indent}# "
    return textwrap.wrap(text, WIDTH, initial_indent=prefix, subsequent_indent=prefix, break_on_hyphens=False)
