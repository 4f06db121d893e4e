"""Visits as a spreadsheet."""

import csv
import io

import numpy as np

from roomtrack.config import Config
from roomtrack.drivers.frame import Size
from roomtrack.geometry.floor import Floor
from roomtrack.report.maps import simplified
from roomtrack.report.survey import Survey, Visit

WOBBLE_M = 0.2
"""Smaller moves are a box's jitter, which would add up to a long walk for someone sitting still."""


def visits_csv(found: Survey, config: Config) -> bytes:
    """Names appear only after a prefix, so none is read as a formula or is mistaken for another column."""
    floor = config.floor.fit()
    zones = [zone.name for zone in config.room.zones]
    crossings = [(line.name, direction) for line in config.room.lines for direction in ("in", "out")]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    headings = ["visit", "person", "entered_s", "left_s", "dwell_s", *(["walked_m"] if floor else [])]
    writer.writerow(headings + [f"zone_s:{zone}" for zone in zones] + [f"{way}:{line}" for line, way in crossings])
    for number, visit in enumerate(found.visits, 1):
        measures = [visit.entered_s, visit.left_s, visit.dwell_s]
        measures += [_walked_m(visit, floor, found.size)] if floor else []
        measures += map(visit.seconds_in, zones)
        totals = [visit.crossings[crossing] for crossing in crossings]
        writer.writerow([number, visit.person, *(round(measure, 2) for measure in measures), *totals])
    # The byte-order mark tells Excel that this is UTF-8.
    return text.getvalue().encode("utf-8-sig")


def _walked_m(visit: Visit, floor: Floor, size: Size) -> float:
    rays = np.column_stack([visit.path[:, 1:] / size, np.ones(len(visit.path))]) @ floor.inverse.T
    rays = rays[rays[:, 2] > 1e-6]
    if len(rays) < 2:
        return 0.0
    steps_m = np.linalg.norm(np.diff(simplified(rays[:, :2] / rays[:, 2:], WOBBLE_M), axis=0), axis=1)
    return float(steps_m.sum())
