from roomtrack.config.section import Section, setting
from roomtrack.config.sections.addresses import address_check

DEFAULT_PORT = 9477


class MetricsSettings(Section):
    """A Prometheus endpoint with frames, drops, latency and signal. It needs the `metrics` extra."""

    address: str | None = setting(
        None,
        "Where to listen: a port such as 9477 for this machine alone, or 0.0.0.0:9477 for the whole network.",
        restart=True,
        coerce_numbers_to_str=True,
    )

    _is_an_address = address_check(DEFAULT_PORT)
