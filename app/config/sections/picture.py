from roomtrack.config.section import Section, setting


class PictureSettings(Section):
    """The size at which the tracker works. A source of any other size or shape is stretched to it."""

    width: int = setting(192, "Columns. Higher finds smaller people, and is slower.", restart=True, ge=32, le=1920)
    height: int = setting(144, "Rows. Higher finds smaller people, and is slower.", restart=True, ge=24, le=1200)
