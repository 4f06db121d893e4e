"""Occupancy over time, as SVG."""

import math

import numpy as np
from numpy.typing import ArrayLike

from roomtrack.report.occupancy import COLUMNS, Occupancy
from roomtrack.report.survey import Survey
from roomtrack.report.text import clock

HEIGHT = 150
TICKS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
DAY_S = 86400
MOST_TICKS = 10


def occupancy_chart(found: Survey, counts: Occupancy) -> str:
    top = max(int(counts.most.max()), 1)
    per_s = COLUMNS / max(found.duration_s, 1e-3)
    parts = [_area("most", counts.most / top), _area("mean", counts.mean / top)]
    for start_s, end_s in found.blind_spans_s:
        width = max((end_s - start_s) * per_s, 1)
        parts.append(f'<rect class="blind" x="{start_s * per_s:.1f}" width="{width:.1f}" height="{HEIGHT}"/>')
    for people in range(0, top + 1, math.ceil(top / 6)):
        y = round(HEIGHT * (1 - people / top))
        parts.append(
            f'<path class="grid" d="M0 {y}h{COLUMNS}"/><text x="-8" y="{y + 4}" text-anchor="end">{people}</text>'
        )
    for time_s in _ticks_s(found.duration_s):
        x = round(time_s * per_s)
        parts.append(f'<path class="grid" d="M{x} {HEIGHT}v5"/>')
        parts.append(f'<text x="{x}" y="{HEIGHT + 20}" text-anchor="middle">{clock(time_s)}</text>')
    frame = f"-32 -10 {COLUMNS + 64} {HEIGHT + 36}"
    return f'<svg class="chart" viewBox="{frame}" role="img" aria-label="People over time">{"".join(parts)}</svg>'


def _area(style: str, shares: ArrayLike) -> str:
    rows = np.rint(HEIGHT * (1 - np.asarray(shares))).astype(int)
    steps = "".join(f"H{x}V{rows[x]}" for x in np.flatnonzero(np.diff(rows, prepend=HEIGHT)))
    return f'<path class="{style}" d="M0 {HEIGHT}{steps}H{COLUMNS}V{HEIGHT}z"/>'


def _ticks_s(duration_s: float) -> range:
    whole_days_s = DAY_S * math.ceil(duration_s / DAY_S / MOST_TICKS)
    step_s = next((step_s for step_s in TICKS_S if duration_s / step_s <= MOST_TICKS), whole_days_s)
    return range(0, int(duration_s) + 1, step_s)
