from roomtrack.config.section import Section, setting
from roomtrack.config.sections.addresses import address_check

DEFAULT_PORT = 3333


class TuioSettings(Section):
    """People as TUIO 1.1 cursors and blobs, for interactive installations."""

    address: str | None = setting(
        None, "Where to send, as HOST:PORT, such as 127.0.0.1:3333.", restart=True, coerce_numbers_to_str=True
    )

    _is_an_address = address_check(DEFAULT_PORT)
