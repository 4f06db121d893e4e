"""Open the outputs that the jobs ask for. Libraries for the network load only if they are used."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing

from roomtrack.outputs.events import EventsOutput
from roomtrack.outputs.masks import MasksOutput
from roomtrack.outputs.metrics import MetricsEndpoint
from roomtrack.outputs.output import Output
from roomtrack.outputs.record import RecordOutput
from roomtrack.outputs.tracks import TracksOutput
from roomtrack.outputs.video import VideoOutput
from roomtrack.runtime.camera import Camera
from roomtrack.runtime.job import Job


def open_outputs(jobs: Mapping[Camera, Job], run: ExitStack) -> dict[Camera, list[Output]]:
    """Each camera's outputs, for it to close. What cameras share is closed with the `run`.

    Files come last, so that a bad address is found before any of them is emptied.
    """
    outputs = _metrics(jobs, run)
    with ExitStack() as on_failure:
        for opener in (_services, _files):
            for camera, job in jobs.items():
                for output in () if camera.error else opener(camera, job):
                    on_failure.callback(output.close)
                    outputs[camera].append(output)
        on_failure.pop_all()
    return outputs


def _metrics(jobs: Mapping[Camera, Job], run: ExitStack) -> dict[Camera, list[Output]]:
    """A camera that failed to open is listed too, as blind."""
    outputs: dict[Camera, list[Output]] = {camera: [] for camera in jobs}
    endpoints: dict[str, MetricsEndpoint] = {}
    for camera in jobs:
        if address := camera.config.metrics.address:
            if address not in endpoints:
                endpoints[address] = run.enter_context(closing(MetricsEndpoint(address)))
            outputs[camera].append(endpoints[address].watch(camera.name, camera.health))
    return outputs


def _services(camera: Camera, job: Job) -> Iterator[Output]:
    if job.config.tuio.address:
        from roomtrack.outputs.tuio import TuioOutput

        yield TuioOutput(job.config)
    if job.config.mqtt.url:
        from roomtrack.outputs.mqtt import MqttOutput

        yield MqttOutput(job.config)


def _files(camera: Camera, job: Job) -> Iterator[Output]:
    source = camera.feed.source
    if path := job.paths.get("record"):
        yield RecordOutput(path, job.config, source)
    if path := job.paths.get("video"):
        yield VideoOutput(path, job.config, source)
    if path := job.paths.get("masks"):
        yield MasksOutput(path)
    if path := job.paths.get("tracks"):
        yield TracksOutput(path, source.rate_hz)
    if path := job.paths.get("events"):
        yield EventsOutput(path, source.live)
