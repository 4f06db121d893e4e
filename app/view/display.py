"""Whether a window can open. Where it cannot, OpenCV aborts the process, so another process tries first."""

import os
import subprocess
import sys

from roomtrack.runtime.libraries import missing_library

TRIAL = "import cv2; cv2.namedWindow('roomtrack trial', cv2.WINDOW_GUI_NORMAL); cv2.destroyAllWindows()"
TRIAL_TIMEOUT_S = 20


def display_problem() -> str | None:
    """Why there can be no window, or None if there can."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "there is no display"
    try:
        trial = subprocess.run(
            [sys.executable, "-P", "-c", TRIAL],
            env=os.environ | {"QT_DEBUG_PLUGINS": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=TRIAL_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        return "the display does not answer"
    return explain_failure(trial.stderr) if trial.returncode else None


def explain_failure(complaint: str) -> str:
    if "The function is not implemented" in complaint:
        return "this OpenCV has no windows (install opencv-python in place of opencv-python-headless)"
    if (platform := os.environ.get("QT_QPA_PLATFORM")) and "Could not find the Qt platform plugin" in complaint:
        return f"OpenCV cannot use QT_QPA_PLATFORM={platform}"
    return missing_library(complaint) or f"the display {os.environ.get('DISPLAY', '')} cannot be opened"
