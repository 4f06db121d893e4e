"""The settings of a run: the config file as it is edited, with the sliders' values on top."""

import logging
import os
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from roomtrack.config import Config, camera_configs, load_config, with_values
from roomtrack.config.catalogue import settings
from roomtrack.config.edit import save_values
from roomtrack.config.watch import ConfigWatcher, Reload
from roomtrack.errors import RoomtrackError
from roomtrack.pipeline import Tracker
from roomtrack.runtime.camera import Camera
from roomtrack.runtime.job import Job

log = logging.getLogger(__name__)

POLL_S = 0.1


class LiveSettings:
    """Watches the file on its own thread, since new settings may have kernels to compile."""

    def __init__(
        self, path: Path | None, default: Path, preset: str | None = None, overrides: Sequence[str] = ()
    ) -> None:
        """With no `path`, the file is `default`, which need not exist until something is saved."""
        if path is not None and not os.path.exists(path):  # noqa: PTH110 (Path's own raises where it may not look)
            load_config(path)
        self.path = path or default
        self.problem: str | None = None
        """Why the file and the running tracker differ, for as long as they do."""
        self.unsaved = False
        self._overridden = {override.partition("=")[0].strip() for override in overrides}
        self._watcher = ConfigWatcher(self.path, preset=preset, overrides=overrides)
        self._jobs: Mapping[Camera, Job] = {}
        self._from_file: dict[Camera, Config] = {}
        self._adjusted: dict[Camera, dict[str, float]] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()

    @property
    def config(self) -> Config:
        return self._watcher.config

    def watch(self, jobs: Mapping[Camera, Job]) -> None:
        self._jobs = jobs
        self._from_file = {camera: job.config for camera, job in jobs.items()}
        self._adjusted = {camera: {} for camera in jobs}
        threading.Thread(target=self._run, name="settings", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def adjust(self, camera: Camera, key: str, value: float) -> None:
        """Change one camera's setting until the file changes it."""
        with self._lock:
            camera.reconfigure(with_values(camera.config, {key: value}))
            self._adjusted[camera][key] = value
            self.unsaved = True

    def save(self) -> None:
        """Write what has been adjusted into the file, and log how that went."""
        with self._lock:
            values = {
                self._jobs[camera].key_in_file(key): value
                for camera, adjusted in self._adjusted.items()
                for key, value in adjusted.items()
            }
        if not self.unsaved or not values:
            log.info("There is nothing to save: no slider has moved.")
            return
        try:
            save_values(self.path, values)
        except RoomtrackError as error:
            log.warning("Not saved. %s", error)
            return
        self.unsaved = False
        log.info("Saved %s in %s.", ", ".join(values), self.path)
        for key in self._overridden & values.keys():
            log.warning("Leave out --set %s next time, or it will win over what was saved.", key)

    def _run(self) -> None:
        while not self._closed.wait(POLL_S):
            if reload := self._watcher.poll():
                try:
                    self._apply(reload)
                except RoomtrackError as error:
                    reload = Reload(reload.config, str(error))
                self.problem = reload.message if reload.error or reload.needs_restart else None
                log.log(logging.WARNING if self.problem else logging.INFO, "%s", reload.message)

    def _apply(self, reload: Reload) -> None:
        cameras = camera_configs(reload.config)
        configs = {camera: job.settings_from(reload.config, cameras) for camera, job in self._jobs.items()}
        changed = {camera: config for camera, config in configs.items() if config != self._from_file[camera]}
        for config in changed.values():
            Tracker(config).prepare()
        with self._lock:
            for camera, config in changed.items():
                before, self._from_file[camera] = self._from_file[camera], config
                self._adjusted[camera] = {
                    key: value
                    for key, value in self._adjusted[camera].items()
                    if settings()[key].value_in(before) == settings()[key].value_in(config)
                }
                camera.reconfigure(with_values(config, self._adjusted[camera]))
            self.unsaved &= any(self._adjusted.values())
