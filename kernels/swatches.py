"""A person's pixels as a short list of colours."""

from roomtrack.kernels.arrays import Bytes3, Floats2
from roomtrack.kernels.compiler import kernel


@kernel
def list_colours(
    shape: Floats2, left: float, top: float, right: float, bottom: float, planes: Bytes3, levels: Floats2, out: Floats2
) -> int:
    """A row of `out` for each full cell of `shape`, which spans the box: its place on the palette's three axes."""
    rows, columns = shape.shape
    count = 0
    for row in range(rows):
        y = min(max(int(top + (row + 0.5) * (bottom - top) / rows), 0), planes.shape[1] - 1)
        for column in range(columns):
            if shape[row, column] == 1:
                x = min(max(int(left + (column + 0.5) * (right - left) / columns), 0), planes.shape[2] - 1)
                for axis in range(3):
                    out[count, axis] = levels[axis, planes[axis, y, x]]
                count += 1
    return count
