"""The demo room as a source of frames."""

from collections.abc import Iterator

from roomtrack.drivers.demo.renderer import Renderer
from roomtrack.drivers.demo.scene import Scene
from roomtrack.drivers.demo.truth import Truth
from roomtrack.drivers.frame import Frame, Source


class DemoRoom(Source):
    """Plays a finished scene like a recording. The same scene always gives the same frames, in any order."""

    description = "the demo room"

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.rate_hz = scene.rate_hz
        self._numbers = scene.frame_numbers()
        self.frame_count: int = len(self._numbers)
        self._renderer = Renderer(scene)
        self._next = 0

    def read(self) -> Frame | None:
        if self._next >= self.frame_count:
            return None
        number = int(self._numbers[self._next])
        missed = number - int(self._numbers[self._next - 1]) - 1 if self._next else 0
        self._next += 1
        return Frame(self._renderer.picture(number), number / self.rate_hz, missed=missed)

    def seek(self, index: int) -> None:
        self._next = max(index, 0)

    def truth(self, index: int) -> Truth:
        """What is really in frame `index`, counted from 0. Cheapest just after that frame is read."""
        return self._renderer.truth(int(self._numbers[index]))

    def with_truth(self) -> Iterator[tuple[Frame, Truth]]:
        for frame in self:
            yield frame, self.truth(self._next - 1)
