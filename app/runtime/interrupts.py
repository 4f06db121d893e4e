"""Ctrl-C, SIGTERM and the closing of the terminal."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

STOP_SIGNALS = [signal.SIGINT, signal.SIGTERM]
if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it.
    STOP_SIGNALS.append(signal.SIGHUP)


class Interruption:
    """A signal handler that only takes note, so that every file is finished."""

    def __init__(self) -> None:
        self.happened = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.happened = True


@contextmanager
def handled_by(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def ending_at_once() -> AbstractContextManager[None]:
    """For starting up, when there is nothing to lose: Python's own Ctrl-C would wait for LLVM, which may swallow it."""
    return handled_by(signal.SIG_DFL)


@contextmanager
def deaf_children() -> Iterator[None]:
    """Processes started here never hear Ctrl-C, which could catch them half started. Their parent must stop them."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
