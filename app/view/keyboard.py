"""From OpenCV's key codes to characters and names.

Its Qt window gives a letter without its case, one from Latin-1 as a negative byte, and any other key as an X11 keysym.
"""

import unicodedata

KEY_CODES = {
    "left": (0xFF51, 0x250000, 0xF702),
    "up": (0xFF52, 0x260000, 0xF700),
    "right": (0xFF53, 0x270000, 0xF703),
    "down": (0xFF54, 0x280000, 0xF701),
    "home": (0xFF50, 0x240000, 0xF729),
    "enter": (10, 13, 0xFF8D),
    "backspace": (8, 127),
    "escape": (27,),
}
"""Where there are three: on X11, Windows and macOS."""
KEY_NAMES = {code: name for name, codes in KEY_CODES.items() for code in codes}
NO_KEY = -1
SHIFTS, CAPS_LOCK = (0xFFE1, 0xFFE2), 0xFFE5
DEAD_KEYS = dict(enumerate("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", 0xFE50))
"""The combining accent of each, from dead_grave to dead_ogonek."""
LATIN_2, CYRILLIC, UNICODE = range(0x1A1, 0x200), range(0x6C0, 0x700), range(0x1000100, 0x1110000)


class Keyboard:
    """Shift is heard going down but never coming up, so it makes one capital."""

    def __init__(self) -> None:
        self._shifted = self._locked = False
        self._accent = ""

    def read(self, code: int) -> str | None:
        if code in SHIFTS:
            self._shifted = True
        elif code == CAPS_LOCK:
            self._locked = not self._locked
        elif code in DEAD_KEYS:
            self._shifted, self._accent = False, DEAD_KEYS[code]
        elif code != NO_KEY:
            key = KEY_NAMES.get(code) or self._typed(_character(code))
            self._shifted, self._accent = False, ""
            return key
        return None

    def _typed(self, character: str) -> str | None:
        character = character.upper() if self._shifted != self._locked else character
        typed = unicodedata.normalize("NFC", character + self._accent)[:1]
        return typed if character and typed.isprintable() else None


def _character(code: int) -> str:
    if code < 0:
        return chr(code & 0xFF).lower()
    if code in LATIN_2 or code in CYRILLIC:
        return bytes([code & 0xFF]).decode("iso8859-2" if code in LATIN_2 else "koi8-r")
    return chr(code & 0xFFFFFF) if code < 256 or code in UNICODE else ""
