"""The outputs thread's work."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from roomtrack.config import Config
from roomtrack.drivers.frame import Frame
from roomtrack.model import Result
from roomtrack.outputs.health import Health
from roomtrack.outputs.output import Output
from roomtrack.runtime.channel import Channel

log = logging.getLogger(__name__)

LIVE_BACKLOG, LIVE_BACKLOG_BYTES = 500, 64 << 20
REPLAY_BACKLOG, REPLAY_BACKLOG_BYTES = 64, 6 << 20
"""Short enough to be written within a second of Ctrl-C."""


class Writer:
    """Hands results to the outputs. If they fall behind, a camera's results are lost and counted; a replay waits."""

    def __init__(self, outputs: Sequence[Output], config: Config, health: Health, live: bool, batch: int) -> None:
        self.config = config
        self._outputs, self._health, self._live = outputs, health, live
        self._longest = LIVE_BACKLOG if live else REPLAY_BACKLOG
        self._most_bytes = LIVE_BACKLOG_BYTES if live else REPLAY_BACKLOG_BYTES
        self._backlog: Channel[tuple[Frame, Result]] = Channel(self._longest, batch)

    def put(self, frame: Frame, result: Result) -> None:
        """Called by the tracker worker."""
        if not self._outputs:
            return
        self._backlog.capacity = min(self._longest, self._most_bytes // frame.image.nbytes + 1)
        if not self._backlog.put((frame, result), wait=not self._live) and not self._backlog.closed:
            if not self._health.unwritten:
                log.warning("%s: the outputs cannot keep up, so they are missing frames", self.config.name)
            self._health.unwritten += 1

    def finish(self) -> None:
        """No more results will come."""
        self._backlog.close()

    def run(self) -> None:
        """Write what is `put`, until `finish`."""
        self.write_all(iter(self._backlog.take, None))

    def write_all(self, tracked: Iterable[tuple[Frame, Result]]) -> None:
        """Then close the outputs. A frame that is played again, after a seek, is not written again."""
        config, next_index = self.config, 0
        with ExitStack() as closing:
            for output in self._outputs:
                closing.callback(output.close)
            closing.callback(self._backlog.close, discard=True)
            for frame, result in tracked:
                if result.index < next_index:
                    continue
                next_index = result.index + 1
                if config is not self.config:
                    config = self.config
                    for output in self._outputs:
                        output.reconfigure(config)
                for output in self._outputs:
                    output.write(frame, result)
