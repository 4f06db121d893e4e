"""Truth in plain words, such as "empty until 0:20, then two people until 1:05"."""

import math
import re
from typing import NamedTuple

from roomtrack.errors import RoomtrackError

MAX_LENGTH = 100_000
EXAMPLE = '"empty until 0:20, then two people until 1:05"'

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: count for count, word in enumerate(_NUMBERS.split())}
_COUNTS |= dict.fromkeys(("empty", "nobody", "no one", "no-one", "none", "no people", "unoccupied"), 0)
_COUNTS |= dict.fromkeys(("a person", "just me", "only me", "me"), 1)
_SOMEONE = ("someone", "somebody", "occupied", "some people", "several people")
_FILLER = r"the|room|it's|it|there's|there|is|are|was|were|in|present|people|persons?|again|and|about|just|only|of us"
_UNITS_S = {"h": 3600, "m": 60, "s": 1}

_AMOUNT = r"(\d{1,6}(?:\.\d{1,6})?) ?(h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])"
_CLOCK = r"(?:\d{1,3}:[0-5]\d|\d{1,4}):[0-5]\d(?:\.\d{1,6})?"
_TIME = rf"(?:{_CLOCK}|(?:{_AMOUNT} ?)+|\d{{1,6}}|(?:the )?(?:start|beginning|end))(?![\w.]|:\d)"
_NOT_A_COUNT = r"(?<![\w:.])(?!\d+ (?:to|until|till|and) )"
_TIMINGS = {
    "range": rf"(?:\bfrom |\bbetween |{_NOT_A_COUNT})(?P<time>{_TIME}) ?(?:-|–|to|until|till|and) ?(?P<end>{_TIME})",
    "end": rf"\b(?:until|till|up to|to|before) (?P<time>{_TIME})",
    "start": rf"\b(?:from|at|after) (?P<time>{_TIME})(?: on(?:wards?)?\b)?",
    "length": rf"\bfor (?:the (?:first|next) )?(?P<time>{_TIME})",
    "rest": r"\b(?:for the rest|throughout|all the time|the whole time|after that)\b",
}


class Span(NamedTuple):
    start_s: float
    end_s: float
    """Infinite for the end of the recording."""
    people: int | None
    """None is at least one."""


def parse_words(text: str) -> list[Span]:
    """The spans, in order. Time that none covers is not scored."""
    if len(text) > MAX_LENGTH:
        raise RoomtrackError(f"The description is longer than {MAX_LENGTH:,} characters, the limit.")
    parts = re.split(r"[,;\r\n]|\bthen\b|\.(?!\d)", text.lower().replace("\u2019", "'"))
    spans: list[Span] = []
    for clause in filter(None, (" ".join(part.split()).strip("\"'") for part in parts)):
        if clause != "and":
            _append(spans, clause)
    if not spans:
        raise RoomtrackError(f"The description is empty. Write it like {EXAMPLE}.")
    return spans


def _append(spans: list[Span], clause: str) -> None:
    rest, times = _take_times(clause)
    count = _count(rest, clause)
    start = times.get("start", spans[-1].end_s if spans else 0.0)
    if spans and math.isinf(spans[-1].end_s):
        if math.isinf(start):
            raise RoomtrackError(f'When does "{clause[:60]}" begin? Add "until" and a time to the part before it.')
        spans[-1] = spans[-1]._replace(end_s=start)
    end = times.get("end", start + times.get("length", math.inf))
    if end <= start or (spans and not spans[-1].start_s < spans[-1].end_s <= start):
        raise RoomtrackError(f'"{clause[:60]}" goes back in time. Count every time from the start of the recording.')
    spans.append(Span(start, end, count))


def _take_times(clause: str) -> tuple[str, dict[str, float]]:
    """The clause without its times, and whichever it gives of start, end and length."""
    times = {}
    for kind, pattern in _TIMINGS.items():
        if kind not in times and (found := re.search(pattern, clause[:200])):
            clause = f"{clause[: found.start()]} {clause[found.end() :]}"
            if kind == "range":
                times = {"start": _seconds(found["time"]), "end": _seconds(found["end"])}
            elif kind != "rest":
                times[kind] = _seconds(found["time"])
    return clause, times


def _seconds(time: str) -> float:
    if amounts := re.findall(_AMOUNT, time):
        return sum(float(amount) * _UNITS_S[unit[0]] for amount, unit in amounts)
    if not time[0].isdigit():
        return math.inf if time.endswith("end") else 0.0
    return float(sum(float(part) * 60**power for power, part in enumerate(reversed(time.split(":")))))


def _count(words: str, clause: str) -> int | None:
    phrases = "|".join([*_SOMEONE, *_COUNTS, r"\d{1,3}"])
    found = re.search(rf"\b({phrases})\b", words)
    leftover = re.sub(rf"\b({_FILLER})\b|[\s:=]", "", words.replace(found[0], " ", 1)) if found else words
    if not found or leftover:
        raise RoomtrackError(
            f'Cannot read "{clause[:60]}". Give a count and a time in minutes:seconds, like {EXAMPLE}.'
        )
    if found[0] in _SOMEONE:
        return None
    return _COUNTS[found[0]] if found[0] in _COUNTS else int(found[0])
