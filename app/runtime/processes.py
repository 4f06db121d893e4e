"""What pools of worker processes share."""

import multiprocessing
import os
import threading
from collections.abc import Callable


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def die_with_parent(tidy: Callable[[], object] = lambda: None) -> None:
    """Call in a worker. If the command is killed, the worker calls `tidy` and ends too."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            tidy()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
