"""Connected regions of a mask, as horizontal runs."""

import numpy as np

from roomtrack.kernels.arrays import Bytes2, Ints1, Ints2
from roomtrack.kernels.compiler import helper, kernel

ROW, START, STOP, BLOB = range(4)
"""The columns of a table of runs. STOP is exclusive."""


def room_for_runs(shape: tuple[int, int]) -> Ints2:
    return np.zeros((shape[0] * (shape[1] // 2 + 1), 4), np.int32)


@helper
def _root(parents: Ints1, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def find_runs(mask: Bytes2, runs: Ints2) -> tuple[int, int]:
    """Fill `runs`, from `room_for_runs`, with 8-connected blobs numbered from 0. Gives both counts."""
    rows, columns = mask.shape
    flat, size = mask.reshape(-1), mask.size
    words = np.zeros(size // 8 + 1, np.uint64)
    changes = words.view(np.uint8)
    following, shifted = flat[1:], changes[1:]
    for i in range(size - 1):
        shifted[i] = flat[i] != following[i]
    for y in range(rows):
        changes[y * columns] = mask[y, 0] != 0 or (y > 0 and mask[y - 1, columns - 1] != 0)
    changes[size] = flat[size - 1] != 0

    count = row = 0
    is_open = False
    for word in range(words.size):
        if words[word] == 0:
            continue
        for i in range(8 * word, 8 * word + 8):
            if changes[i]:
                if is_open:
                    runs[count, STOP] = i - row * columns
                    count += 1
                is_open = i < size and flat[i] != 0
                if is_open:
                    while i >= (row + 1) * columns:
                        row += 1
                    runs[count, ROW], runs[count, START] = row, i - row * columns

    parents = np.empty(count, np.int32)
    above = 0
    for run in range(count):
        parents[run] = run
        row, start, stop = runs[run, ROW], runs[run, START], runs[run, STOP]
        while runs[above, ROW] < row - 1 or (runs[above, ROW] == row - 1 and runs[above, STOP] < start):
            above += 1
        other = above
        while runs[other, ROW] == row - 1 and runs[other, START] <= stop:
            ours, theirs = _root(parents, run), _root(parents, other)
            parents[max(ours, theirs)] = min(ours, theirs)
            other += 1
    blobs = 0
    for run in range(count):
        if parents[run] == run:
            runs[run, BLOB] = blobs
            blobs += 1
        else:
            runs[run, BLOB] = runs[parents[run], BLOB]
    return count, blobs


@kernel
def keep_strong(
    runs: Ints2, blobs: int, score: Bytes2, level: int, needed: int, most: int, mask: Bytes2
) -> tuple[int, int]:
    """Erase from `runs` and `mask` each blob with fewer than `needed` pixels whose score reaches `level`.

    Past `most` blobs, the weakest go too. Gives the counts of runs and blobs that remain.
    """
    strong = np.zeros(blobs, np.int32)
    for run in range(len(runs)):
        line, found = score[runs[run, ROW], runs[run, START] : runs[run, STOP]], 0
        for x in range(line.size):
            found += line[x] >= level
        strong[runs[run, BLOB]] += found
    numbers = np.empty(blobs, np.int32)
    kept = most + 1
    while kept > most:
        kept = 0
        for blob in range(blobs):
            numbers[blob] = kept if strong[blob] >= needed else -1
            kept += strong[blob] >= needed
        needed = 2 * needed + 1
    count = 0
    for run in range(len(runs)):
        row, start, stop, number = runs[run, ROW], runs[run, START], runs[run, STOP], numbers[runs[run, BLOB]]
        if number < 0:
            for x in range(start, stop):
                mask[row, x] = 0
        else:
            runs[count, ROW], runs[count, START], runs[count, STOP], runs[count, BLOB] = row, start, stop, number
            count += 1
    return count, kept
