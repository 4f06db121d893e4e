"""Many recordings at once, each in a process of its own, since one interpreter cannot fill every core."""

import logging
import multiprocessing
import os
import threading
from collections.abc import Callable, MutableSequence, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path
from typing import Any

from roomtrack.drivers.frame import Source
from roomtrack.errors import RoomtrackError
from roomtrack.outputs.health import Health
from roomtrack.outputs.paths import is_stream
from roomtrack.pipeline import Tracker
from roomtrack.runtime.interrupts import Interruption, deaf_children, ending_at_once, handled_by
from roomtrack.runtime.job import Job, Options, is_address
from roomtrack.runtime.outcome import Outcome
from roomtrack.runtime.playback import frames_to_play
from roomtrack.runtime.session import check_inputs, running

log = logging.getLogger(__name__)

POLL_S = 0.1

# In a worker, memory shared with the parent: the frames done in each job, and then whether to stop.
_shared: MutableSequence[int] = []


def suits_batch(jobs: Sequence[Job], options: Options) -> bool:
    """Whether these are recordings to be played flat out, with nothing between them that a process must hold."""
    if len(jobs) == 1 or options.window or options.realtime or options.loop:
        return False
    return all(
        _is_recording(job.config.source)
        and not job.config.metrics.address
        and not any(map(is_stream, job.paths.values()))
        for job in jobs
    )


def replay_all(
    jobs: Sequence[Job], options: Options, inputs: Sequence[Path], progress: Callable[[int, int | None], None]
) -> list[Outcome]:
    sources = [_look_at(job) for job in jobs]
    check_inputs(jobs, sources, inputs)
    total = sum(frames_to_play(source, options.duration_s) or 0 for source in sources)
    with ending_at_once():
        Tracker(jobs[0].config).prepare()
    context = multiprocessing.get_context("spawn")
    shared = context.RawArray("q", len(jobs) + 1)
    interruption = Interruption()
    with (
        handled_by(interruption),
        ProcessPoolExecutor(min(len(jobs), _core_count()), context, _start_worker, (shared,)) as pool,
    ):
        with deaf_children():
            futures = [pool.submit(_replay, number, job, options) for number, job in enumerate(jobs)]
        while wait(futures, POLL_S).not_done:
            shared[-1] = interruption.happened
            progress(sum(shared[:-1]), total)
    outcomes = [_outcome(job, future) for job, future in zip(jobs, futures, strict=True)]
    for outcome in outcomes:
        if outcome.error:
            log.error("%s: %s", outcome.name, outcome.error)
    return outcomes


def _is_recording(source: str | None) -> bool:
    if not source or is_address(source):
        return False
    return os.path.isfile(source) or not (source.isdigit() or Path(source).is_relative_to("/dev"))  # noqa: PTH113


def _look_at(job: Job) -> Source:
    """The job's source, closed again. If it cannot be opened, its worker will say why."""
    with suppress(RoomtrackError), job.open() as source:
        return source
    return Source()


def _core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _outcome(job: Job, future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except RoomtrackError as error:
        return Outcome(job.config.name, Health(), error=str(error))
    except BrokenProcessPool:
        return Outcome(job.config.name, Health(), error="a worker process was killed")


def _start_worker(shared: Any) -> None:
    global _shared
    _shared = shared
    logging.basicConfig(format="Warning: %(message)s")
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _replay(number: int, job: Job, options: Options) -> Outcome:
    if _shared[-1]:
        return Outcome(job.config.name, Health())
    with running([job], options) as session:
        while session.active() and not _shared[-1]:
            session.wait(POLL_S)
            _shared[number] = session.cameras[0].health.frames
    return Outcome.of(session.cameras[0])
