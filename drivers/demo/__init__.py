"""A built-in room, rendered at run time from a script, with exact ground truth."""

from roomtrack.drivers.demo.outfits import Outfit
from roomtrack.drivers.demo.room import DemoRoom
from roomtrack.drivers.demo.scene import Scene
from roomtrack.drivers.demo.showcase import tour
from roomtrack.drivers.demo.survey import door_outline, floor_calibration
from roomtrack.drivers.demo.truth import TruePerson, Truth

__all__ = ["DemoRoom", "Outfit", "Scene", "TruePerson", "Truth", "door_outline", "floor_calibration", "tour"]
