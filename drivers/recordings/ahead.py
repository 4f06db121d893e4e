"""Loading the next pictures on other cores, while they are asked for in order."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from roomtrack.drivers.recordings.levels import Picture


class Ahead:
    """A failure to load a picture is raised only when that picture is asked for."""

    def __init__(self, load: Callable[[int], Picture], count: int, threads: int) -> None:
        self._load, self._count, self._threads = load, count, threads
        self._pool = ThreadPoolExecutor(threads, "decoder")
        self._coming: deque[Future[Picture]] = deque()
        self._next: int | None = None

    def load(self, index: int) -> Picture:
        in_order, self._next = index == self._next, index + 1
        if not in_order:
            self._coming.clear()
            return self._load(index)
        for later in range(index + len(self._coming), min(index + self._threads + 1, self._count)):
            self._coming.append(self._pool.submit(self._load, later))
        return self._coming.popleft().result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
