"""Real footage may not be published with the project, so this runs only when ROOMTRACK_FOOTAGE names its folder."""

import os
from pathlib import Path

import pytest

from benchmarks.accuracy import measure

FLOORS = {
    "check": {"HOTA": 72, "IDF1": 85, "count": 91.5},
    "tune": {"HOTA": 76, "IDF1": 94, "count": 92},
}
"""About two points under docs/accuracy.md, since another processor rounds differently."""


@pytest.mark.skipif("ROOMTRACK_FOOTAGE" not in os.environ, reason="needs a folder of clips in ROOMTRACK_FOOTAGE")
@pytest.mark.parametrize("use", FLOORS)
def test_accuracy_has_not_fallen(use):
    scores = measure(Path(os.environ["ROOMTRACK_FOOTAGE"]), use)
    assert {name: scores[name] for name, floor in FLOORS[use].items() if scores[name] < floor} == {}
