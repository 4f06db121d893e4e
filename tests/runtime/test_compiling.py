import os
import subprocess
import sys

PROGRAM = """
import logging, sys
from roomtrack import Config, Tracker
from roomtrack.runtime.compiling import fill_cache
logging.basicConfig(level="INFO")
fill_cache(Config())
Tracker().prepare()
print("numba.np.linalg" in sys.modules)
"""


def test_other_processes_compile_everything_and_the_compiler_is_never_loaded_here(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for announcements in 1, 0:
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=True
        )
        assert (done.stdout.strip(), done.stderr.count("Compiling")) == ("False", announcements)
