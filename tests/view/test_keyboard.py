import pytest

from roomtrack.view.keyboard import CAPS_LOCK, NO_KEY, SHIFTS, Keyboard

SHIFT = SHIFTS[0]
DEAD_ACUTE, DEAD_CARON = 0xFE51, 0xFE5A


@pytest.mark.parametrize(
    ("codes", "text"),
    [
        ([SHIFT, NO_KEY, *b"den"], "Den"),
        ([CAPS_LOCK, *b"tv", CAPS_LOCK, *b" room"], "TV room"),
        ([SHIFT, *b"#a"], "#a"),
        ([0xC9 - 256, SHIFT, 0xD6 - 256, 0xDF - 256], "éÖß"),
        ([DEAD_ACUTE, SHIFT, *b"e", SHIFT, DEAD_CARON, *b"s"], "Éš"),
        ([0x1B3, 0x6C4, 0x6E4, 0x1004E2D], "łдД中"),
        ([0xFFBE, DEAD_ACUTE, 0xFFFF, 9, 13], "enter"),
    ],
)
def test_codes_become_what_was_typed(codes, text):
    assert "".join(filter(None, map(Keyboard().read, codes))) == text
