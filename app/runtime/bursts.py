"""Running the stages of one thread in bursts, since code that is still in the processor's caches runs much faster."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_bursts(items: Iterable[T], length: int) -> Iterator[T]:
    """The same items, made `length` at a time. Those made before a failure still come first."""
    burst: list[T] = []
    try:
        for item in items:
            burst.append(item)
            if len(burst) == length:
                yield from burst
                burst.clear()
    except Exception:
        yield from burst
        raise
    yield from burst
