"""The whole config: one section per component."""

from roomtrack.config.section import Section, setting
from roomtrack.config.sections.detection import DetectionSettings
from roomtrack.config.sections.picture import PictureSettings
from roomtrack.config.sections.scene import SceneSettings


class Config(Section):
    name: str = setting("room", "What results, events and Home Assistant call this camera.", everyday=True, restart=True)

    detection: DetectionSettings = DetectionSettings()

    picture: PictureSettings = PictureSettings()

    scene: SceneSettings = SceneSettings()
