"""Running an ONNX file."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from roomtrack.errors import RoomtrackError

MOST_MODEL_BYTES = 1 << 30
FATAL_ONLY = 4


def open_session(path: Path) -> Any:
    """On the caller's thread alone. Cameras that name the same file share one."""
    if not path.is_file():
        raise RoomtrackError(f"detector.model: there is no file {path}.")
    if path.stat().st_size > MOST_MODEL_BYTES:
        raise RoomtrackError(f"detector.model: {path} is over the limit of {MOST_MODEL_BYTES >> 20} MB.")
    return _load(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _load(path: Path, changed_ns: int) -> Any:
    # It reports to Microsoft by default, from the moment that it is imported. Windows needs the call as well.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # Its errors have no base class of their own.
        cause = str(error).strip().splitlines()[0].rpartition("failed:")[2]
        raise RoomtrackError(f"detector.model: {path} is not an ONNX model that can be run ({cause}).") from None
