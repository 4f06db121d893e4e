"""The likely fix for text that is not YAML. PyYAML's own message quotes the line, password and all."""

import re

import yaml

NO_SPACE = "a colon and a space must follow the name, as in 'threshold: 8'."
NO_BREAK_SPACE = "has no-break spaces, as when pasted from a web page. Retype the spaces."

_LINE_HINTS = (
    (r"^ *\t", "indented with a tab. YAML needs spaces: use two for each level."),
    (r"^ *([\w-]+:)?\xa0", NO_BREAK_SPACE),
    (r"^```", "remove this line, and its partner at the end. They are Markdown, not YAML."),
    (r"^ *[\w.]+(:[^\s]| *=| +[^\s:]|\s*$)", NO_SPACE),
    (r'^[^#]*"[^"]*\\', "a backslash between double quotes. Use single quotes."),
    (r"^ *(- )?\w+: +([@`%,|>*&!]|[^\s\"'\[{#][^#]*:(\s|$))", "put this value in quotes."),
)


def explain_syntax(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str]:
    """The line, from 1, and what to do about it."""
    lines = re.split(r"\r\n|\r|\n", text)
    noticed = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    began = min(error.context_mark.line, noticed) if error.context_mark else noticed
    context, problem = error.context or "", error.problem or ""
    if "quoted scalar" in context and "escape" not in problem and "hex" not in problem:
        return began + 1, "a quote that starts here is never closed."
    if "depth" in problem:
        return noticed + 1, "nested too deep for a config."
    if "flow" in context:
        return began + 1, "a bracket on this line is not closed, a comma is missing, or a value in it needs quotes."
    above = next((index for index in range(noticed - 1, -1, -1) if lines[index].split("#")[0].strip()), noticed)
    for index in (began,) if "simple key" in context else (noticed, above):
        for pattern, hint in _LINE_HINTS:
            if re.search(pattern, lines[index]):
                return index + 1, hint
    return noticed + 1, "not valid YAML. Line it up with the other settings in its section, and check its quotes."
