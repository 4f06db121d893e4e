"""The log's latest lines, shown over the picture."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from roomtrack.drawing import style
from roomtrack.drawing.style import Colour, Rect
from roomtrack.drivers.frame import Image

SHOWN_S = 4.0
MOST_NOTICES = 3
MOST_LINES = 5
LINE_PX = 20
MARGIN_PX = 10


class Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._recent: deque[tuple[float, str, Colour]] = deque(maxlen=MOST_NOTICES)

    @contextmanager
    def listening(self) -> Iterator[None]:
        logging.getLogger("roomtrack").addHandler(self)
        try:
            yield
        finally:
            logging.getLogger("roomtrack").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        colour = style.WARNING if record.levelno >= logging.WARNING else style.ACCENT
        self._recent.append((time.monotonic(), record.getMessage(), colour))

    def draw(self, canvas: Image, problem: str | None) -> None:
        """`problem` stays until it is mended, and the others go by themselves."""
        top = _draw_notice(canvas, problem, style.DANGER, MARGIN_PX) if problem else MARGIN_PX
        for logged_at, text, colour in self._recent.copy():
            if time.monotonic() - logged_at < SHOWN_S and text != problem:
                top = _draw_notice(canvas, text, colour, top)


def _draw_notice(canvas: Image, text: str, colour: Colour, top: int) -> int:
    lines = style.wrap(text, canvas.shape[1] - 5 * MARGIN_PX)[:MOST_LINES]
    width = max(map(style.text_width, lines), default=0) + 3 * MARGIN_PX
    plate = Rect(MARGIN_PX, top, width, LINE_PX * len(lines) + MARGIN_PX)
    style.fill(canvas, plate, style.PANEL)
    style.fill(canvas, plate._replace(width=4), colour)
    for row, line in enumerate(lines):
        style.write(canvas, line, (2.6 * MARGIN_PX, top + MARGIN_PX / 2 + LINE_PX * (row + 0.5)))
    return top + plate.height + MARGIN_PX // 2
