from roomtrack.config.section import Section, setting


class DetectionSettings(Section):
    """What counts as foreground."""

    threshold: float = setting(
        20.0,
        "Smallest difference from the background that counts, in grey levels of 255. Lower is more sensitive.",
        everyday=True,
        search=(5, 40),
        gt=0,
        le=255,
    )
    shadow: float = setting(
        0.33,
        "Deepest darkening that is taken for a shadow, as a share of the light. Lower is more sensitive.",
        everyday=True,
        search=(0, 0.7),
        ge=0,
        le=0.9,
    )
    min_area: float = setting(
        0.08,
        "Smallest blob that can be a person, in percent of the picture. Lower is more sensitive.",
        everyday=True,
        search=(0.02, 1),
        gt=0,
        le=50,
    )
    noise_factor: float = setting(
        3.0,
        "How many standard deviations of each pixel's noise add to the threshold. Lower is more sensitive.",
        everyday=True,
        search=(1, 8),
        ge=0,
        le=50,
    )
