from roomtrack.config.section import Section, setting


class CameraSettings(Section):
    """How the source is opened. `roomtrack devices` lists what each camera offers."""

    recording_rate_hz: float = setting(
        25.0,
        "Frames a second of a recording that does not give its own rate, such as a folder of pictures.",
        restart=True,
        ge=0.001,
        le=10_000,
    )
