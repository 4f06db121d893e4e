from roomtrack.config.section import Section, setting


class BackgroundSettings(Section):
    """How the picture of the empty room is kept up to date."""

    adapt_s: float = setting(
        3.0, "Seconds in which it follows slow change. Higher is more sensitive.", search=(0.5, 20), gt=0, le=3600
    )
    settle_s: float = setting(
        1.4,
        "Seconds that foreground which is not a person must rest before it joins the background. "
        "Higher is more sensitive.",
        search=(0.5, 5),
        ge=0.2,
        le=10,
    )
    object_s: float = setting(
        20.0, "Seconds that something a person sets down stays in the mask. It is never a person.", ge=0, le=3600
    )
    covered_s: float = setting(
        0.0,
        "Seconds in which it follows foreground that is not a person, before that settles; the thesis's α. 0 is never.",
        ge=0,
        le=3600,
    )
    momentum: float = setting(
        0.0,
        "How much of a pixel's rate of change carries on, as in the thesis's Kalman filter, 0 to 0.9.",
        ge=0,
        le=0.9,
    )
