"""Values that change with time."""

from bisect import bisect_right
from collections.abc import Sequence


class Timeline:
    """Rows of numbers at increasing times, joined by straight lines and held beyond the ends."""

    def __init__(self, time_s: float, row: Sequence[float]) -> None:
        self.times_s = [time_s]
        self.rows = [tuple(row)]

    def add(self, time_s: float, row: Sequence[float]) -> None:
        if time_s < self.times_s[-1] - 1e-9:
            raise ValueError(f"a script cannot go back from {self.times_s[-1]:g} s to {time_s:g} s")
        self.times_s.append(time_s)
        self.rows.append(tuple(row))

    def at(self, time_s: float) -> tuple[float, ...]:
        after = bisect_right(self.times_s, time_s)
        if after == 0:
            return self.rows[0]
        if after == len(self.rows) or self.rows[after - 1] == self.rows[after]:
            return self.rows[after - 1]
        share = (time_s - self.times_s[after - 1]) / (self.times_s[after] - self.times_s[after - 1])
        return tuple([a + (b - a) * share for a, b in zip(self.rows[after - 1], self.rows[after], strict=True)])


def ease(share: float) -> float:
    """From 0 to 1, starting and stopping gently."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)
