"""Set a GenICam camera's features."""

import re
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from roomtrack.drivers.live.connection import CameraError

FeatureValue = bool | int | float | str

SWITCH_WORDS = dict.fromkeys(("on", "true", "yes"), "on") | dict.fromkeys(("off", "false", "no"), "off")


def first_line(error: Exception) -> str:
    """GenICam's messages end with the place in its own source."""
    return " ".join(re.split(r" : \w+ thrown", str(error))[0].split()).rstrip(".")


def run_freely(camera: Any, stream: Any) -> None:
    """Undo what another program may have left: single frames, or waiting for a trigger. Both are node maps."""
    _try(camera, "AcquisitionMode", "Continuous")
    _try(camera, "TriggerMode", "Off")
    for trigger in ("AcquisitionStart", "FrameBurstStart", "LineStart", "FrameStart"):
        if _try(camera, "TriggerSelector", trigger):
            _try(camera, "TriggerMode", "Off")
    _try(stream, "StreamBufferHandlingMode", "NewestOnly")


def set_features(camera: Any, features: Mapping[str, FeatureValue]) -> None:
    """In the order given, since one feature may unlock or select another. A command runs whatever its value."""
    from genicam.genapi import GenericException

    for name, value in features.items():
        if not camera.has_node(name):
            likely = get_close_matches(name, [each.node.name for each in camera.nodes], 1)
            raise CameraError(f"the camera has no feature {name}" + "".join(f": try {each}" for each in likely))
        feature = camera.get_node(name)
        try:
            _set(feature, value)
        except (GenericException, AttributeError) as error:
            choices = f" (it takes {', '.join(feature.symbolics)})" if hasattr(feature, "symbolics") else ""
            raise CameraError(f"cannot set the feature {name} to {value}: {first_line(error)}{choices}") from error


def _set(feature: Any, value: FeatureValue) -> None:
    from genicam.genapi import IBoolean, ICommand, IEnumeration

    word = str(value).lower()
    if isinstance(feature, ICommand):
        feature.execute()
    elif isinstance(feature, IBoolean) and word in SWITCH_WORDS:
        feature.value = SWITCH_WORDS[word] == "on"
    elif isinstance(feature, IEnumeration):
        choices = {choice.lower(): choice for choice in feature.symbolics}
        feature.from_string(choices.get(word) or choices.get(SWITCH_WORDS.get(word, ""), str(value)))
    else:
        feature.from_string(str(value))


def _try(node_map: Any, name: str, value: str) -> bool:
    from genicam.genapi import GenericException

    if node_map and node_map.has_node(name):
        with suppress(GenericException):
            node_map.get_node(name).from_string(value)
            return True
    return False
