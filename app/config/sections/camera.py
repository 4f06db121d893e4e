from typing import Annotated, Literal

from pydantic import BeforeValidator

from roomtrack.config.section import Section, setting

Standard = Annotated[
    Literal["PAL", "NTSC", "SECAM", "PAL-M", "PAL-N", "PAL-NC", "PAL-60", "NTSC-443"],
    BeforeValidator(lambda name: name.upper() if isinstance(name, str) else name),
]


class CameraSettings(Section):
    """How the source is opened. `roomtrack devices` lists what each camera offers."""

    input: int | str | None = setting(
        None, "A framegrabber's input, by number or name. Empty takes the one with a signal.", restart=True
    )
    standard: Standard | None = setting(
        None, "A framegrabber's TV standard, such as PAL, NTSC or SECAM. Empty detects it.", restart=True
    )
    min_width: int = setting(
        0,
        "Fewest columns to ask of a webcam. Higher gives a sharper window, and is slower. 0 is the working size.",
        restart=True,
        ge=0,
        le=8192,
    )
    lock: bool = setting(
        False,
        "Hold a Linux webcam's exposure and white balance where they settle. For rooms whose light does not change.",
        restart=True,
    )
    exposure_ms: float | None = setting(
        None,
        "A Linux webcam's fixed exposure, in milliseconds. Higher is brighter. Empty leaves it to the camera.",
        restart=True,
        gt=0,
        le=10_000,
    )
    white_balance_k: int | None = setting(
        None,
        "A Linux webcam's fixed white balance, in kelvin: 2800 for bulbs, 6500 for daylight. Empty leaves it.",
        restart=True,
        ge=1000,
        le=20_000,
    )
    producers: tuple[str, ...] = setting(
        (), "GenTL producers for GenICam, as .cti files or folders. Empty uses GENICAM_GENTL64_PATH.", restart=True
    )
    features: dict[str, bool | int | float | str] = setting(
        {}, "GenICam features to set, in order, such as {ExposureAuto: Off, ExposureTime: 8000}.", restart=True
    )
    recording_rate_hz: float = setting(
        25.0,
        "Frames a second of a recording that does not give its own rate, such as a folder of pictures.",
        restart=True,
        ge=0.001,
        le=10_000,
    )
