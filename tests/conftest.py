import signal

import pytest

from roomtrack import Config, Tracker
from roomtrack.config.presets import PRESETS


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Compile before the whole suite's workers start, so that it is done once, and against no test's deadline."""
    config = session.config
    if config.args_source is config.ArgsSource.TESTPATHS and not hasattr(config, "workerinput"):
        print("Preparing the kernels. The first time, this takes about a minute.", flush=True)
        for preset in None, *PRESETS:
            Tracker(Config(preset=preset)).prepare()
        Tracker(Config(fusion={"rule": "network"})).prepare()
