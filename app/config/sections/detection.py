from roomtrack.config.section import Section, setting


class DetectionSettings(Section):
    """What counts as foreground."""

    threshold: float = setting(
        8.0,
        "Smallest colour difference from the background that counts, in L*a*b* units. Lower is more sensitive.",
        everyday=True,
        search=(3, 20),
        gt=0,
        le=100,
    )
    min_area: float = setting(
        0.08,
        "Smallest blob that can be a person, in percent of the picture. Lower is more sensitive.",
        everyday=True,
        search=(0.02, 1),
        gt=0,
        le=50,
    )
