"""Processes that replay the recordings with the settings they are given."""

import multiprocessing
import pickle
import shutil
import signal
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.synchronize import Event
from pathlib import Path
from statistics import fmean
from typing import Self

import cv2

from roomtrack.config import Config
from roomtrack.errors import RoomtrackError
from roomtrack.runtime.processes import die_with_parent
from roomtrack.tuning.cases import Case

CASES_FILE = "cases.pickle"

_cases: Sequence[Case]
_stopping: Event


class Workers:
    def __init__(self, cases: Sequence[Case], jobs: int, scratch: Path) -> None:
        """Call from the main thread. `scratch` is a private folder, which the workers remove if this process dies."""
        (scratch / CASES_FILE).write_bytes(pickle.dumps(cases))
        context = multiprocessing.get_context("spawn")
        self._stopping = context.Event()
        self._pool = ProcessPoolExecutor(jobs, context, _begin, (self._stopping, scratch))
        # Ctrl-C reaches the workers too. Started like this, they ignore it even while they import.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            for _ in range(jobs):
                self._pool.submit(int)
        finally:
            signal.signal(signal.SIGINT, handler)

    def submit(self, config: Config) -> Future[float]:
        """The mean score on the searched parts."""
        return self._pool.submit(_score, config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not isinstance(error, BrokenProcessPool):
            self._stopping.set()
        self._pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise RoomtrackError("A search process died, perhaps for lack of memory. Try fewer --jobs.") from error


def _begin(stopping: Event, scratch: Path) -> None:
    global _cases, _stopping
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with_parent(lambda: shutil.rmtree(scratch, ignore_errors=True))
    cv2.setNumThreads(1)
    _cases, _stopping = pickle.loads((scratch / CASES_FILE).read_bytes()), stopping


def _score(config: Config) -> float:
    try:
        return fmean(case.score(config, case.parts.searched, _stopping.is_set) for case in _cases)
    except RoomtrackError:  # So many false people that the measure refuses them.
        return 0.0
