import os
import random
from math import inf

import pytest

from roomtrack.errors import RoomtrackError
from roomtrack.tuning.words import parse_words

USUAL = "empty until 0:20, then two people until 1:05"


@pytest.mark.parametrize(
    "text",
    [
        USUAL,
        "The room is empty until 0:20. Then there are 2 people until 1:05.",
        "nobody for 20 seconds and then two of us for 45 s",
        "no one till 20, and then 2 until 1 min 5 s",
        "0:00-0:20 empty\r\n0:20 – 1:05: 2 people\r\n",
        "empty from the start to 00:00:20; two people between 0:20 and 1m5s",
        "empty, then two people from 0:20 until 1:05",
    ],
)
def test_ways_to_say_the_same(text):
    assert parse_words(text) == [(0, 20, 0), (20, 65, 2)]


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("empty until 0:05, then someone", [(0, 5, 0), (5, inf, None)]),
        ("one person until 1:00:00.5, empty for the rest", [(0, 3600.5, 1), (3600.5, inf, 0)]),
        ("empty until 0:05, a person from 0:30 to the end", [(0, 5, 0), (30, inf, 1)]),
        ("from 0:10 three people", [(10, inf, 3)]),
    ],
)
def test_open_ends_and_gaps(text, spans):
    assert parse_words(text) == spans


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("empty until 1.05", "Cannot read"),
        ("empty until 0:75", "Cannot read"),
        ("not empty until 0:20", "Cannot read"),
        ("two or three people until 0:20", "Cannot read"),
        ("2-3 people until 0:20", "Cannot read"),
        ("two people leave at 0:20", "Cannot read"),
        ("two people until 0:10 until 0:20", "Cannot read"),
        ("empty, then two people", "When does"),
        ("empty until 0:20, two people until 0:10", "back in time"),
        ("empty until 0:20, two people from 0:10", "back in time"),
        ("1 " * 60_000, "limit"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_unclear_is_refused(text, message):
    with pytest.raises(RoomtrackError, match=message):
        parse_words(text)


def test_any_jumble_gives_ordered_spans_or_a_message():
    generator, parsed = random.Random(1), 0
    words = [*USUAL.split(), "from", "for", "to", "end", "-", "5", "1.5", "min", ",", "someone", "٣", ":", "start"]
    for _ in range(2000 * int(os.environ.get("ROOMTRACK_FUZZ", "1"))):
        text = USUAL.split()
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(text))
            text[at : at + generator.randint(0, 2)] = [generator.choice(words)]
        try:
            spans = parse_words(" ".join(text))
        except RoomtrackError:
            continue
        parsed += 1
        times = [time for span in spans for time in span[:2]]
        assert times == sorted(times) and all(span.start_s < span.end_s for span in spans)
    assert parsed > 50
