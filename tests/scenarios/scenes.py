"""Every scenario by name, and the only settings that any of them changes."""

from roomtrack import Config
from roomtrack.drivers.demo import door_outline, floor_calibration
from tests.scenarios.seeing import SEEING
from tests.scenarios.telling_apart import TELLING_APART

SCENES = SEEING | TELLING_APART
"""Each value builds its scene."""


def config_for(name, scene):
    if name == "cat_alone_then_with_a_person":
        return Config.model_validate({"floor": floor_calibration(scene)})
    if name == "leaves_by_a_drawn_door":
        return Config.model_validate({"scene": {"doors": [door_outline(scene)]}})
    return Config()
