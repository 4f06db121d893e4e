"""Tests that use real parts skip where one is missing, but never in CI."""

import os
import shutil

import pytest


def missing(what):
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def need_programs(*names):
    for name in names:
        if shutil.which(name) is None:
            missing(name)
