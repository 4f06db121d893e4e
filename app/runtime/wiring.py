"""Open the outputs that a job asks for."""

from collections.abc import Iterator
from contextlib import ExitStack

from roomtrack.outputs.masks import MasksOutput
from roomtrack.outputs.output import Output
from roomtrack.outputs.record import RecordOutput
from roomtrack.outputs.tracks import TracksOutput
from roomtrack.outputs.video import VideoOutput
from roomtrack.runtime.camera import Camera
from roomtrack.runtime.job import Job


def open_outputs(jobs: dict[Camera, Job]) -> dict[Camera, list[Output]]:
    outputs: dict[Camera, list[Output]] = {camera: [] for camera in jobs}
    with ExitStack() as on_failure:
        for camera, job in jobs.items():
            for output in _files(camera, job):
                on_failure.callback(output.close)
                outputs[camera].append(output)
        on_failure.pop_all()
    return outputs


def _files(camera: Camera, job: Job) -> Iterator[Output]:
    if path := job.paths.get("record"):
        yield RecordOutput(path, job.config, camera.feed.source)
    if path := job.paths.get("video"):
        yield VideoOutput(path, job.config, camera.feed.source)
    if path := job.paths.get("masks"):
        yield MasksOutput(path)
    if path := job.paths.get("tracks"):
        yield TracksOutput(path)
