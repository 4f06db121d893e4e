"""Settings of where results go: the window, files, the history, the page and network services."""

import socket
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, field_validator, model_validator

from roomtrack.config.sections import Section, setting

Privacy = Literal["off", "silhouettes", "boxes"]
"""From the least private to the most."""

WEB_PORT = 8477
WEB_PASSWORD_VARIABLE = "ROOMTRACK_WEB_PASSWORD"
EVERY_ADDRESS = "0.0.0.0", "::"

MQTT_PORTS = {"mqtt": 1883, "mqtts": 8883}
MQTT_PASSWORD_VARIABLE = "ROOMTRACK_MQTT_PASSWORD"

TUIO_PORT = 3333
METRICS_PORT = 9477


class WindowSettings(Section):
    """What the window and --video show."""

    privacy: Privacy = setting(
        "off", "With silhouettes or boxes, only those are drawn, and never the picture. Else off.", everyday=True
    )
    height: int = setting(600, "The picture's height on screen and in --video, in pixels.", ge=240, le=2160)
    trail_s: float = setting(2.5, "Seconds of each person's path to draw behind them. 0 draws none.", ge=0, le=60)


def file_setting(explanation: str) -> str | None:
    return setting(None, explanation, restart=True, min_length=1, max_length=4096, pattern=r"^[^\x00]*$")


class OutputSettings(Section):
    """Files that a live camera writes, like the options of the same names. {name} stands for the camera's name."""

    tracks: str | None = file_setting("MOTChallenge rows, in the source's pixels.")
    paths: str | None = file_setting("A CSV row for each person in each frame, with metres and zones.")
    events: str | None = file_setting("Events, as JSON Lines.")
    masks: str | None = file_setting("The foreground, as a TIFF stack.")
    video: str | None = file_setting("The annotated picture, as .mp4, .mkv, .mov or .avi.")
    record: str | None = file_setting("The frames, as a TIFF stack that replays exactly.")


class HistorySettings(Section):
    """A database of visits, crossings and occupancy, by the clock, for `roomtrack report`."""

    path: str | None = file_setting("The SQLite file, which all cameras can share. Empty keeps no history.")
    # It needs a restart, or else a 4 that was saved on the way to 400 would delete a year.
    keep_days: float | None = setting(
        None,
        "Days after which the history and its clips are deleted. Empty keeps everything.",
        restart=True,
        ge=1,
        le=36_500,
    )
    clips: bool = setting(
        False, "Whether to keep a few seconds of pictures around each arrival. Never while window.privacy is on."
    )
    clips_limit_mb: float = setting(
        1000.0, "Megabytes that all the clips may fill. The oldest are deleted to make room.", ge=1, le=10_000_000
    )


def split_address(address: str, default_port: int, default_host: str = "127.0.0.1") -> tuple[str, int]:
    """The host and port of HOST:PORT, [IPv6]:PORT, HOST or PORT. The error never repeats the text."""
    try:
        parts = urlsplit(f"//:{address}" if address.isdecimal() else f"//{address}")
        host, port = parts.hostname or default_host, parts.port
        host.encode("idna")
    except ValueError:
        port = 0
    if port == 0 or not address or any(letter in "/?#@" or letter.isspace() for letter in address):
        raise ValueError("expected HOST:PORT, with a port from 1 to 65535")
    return host, port or default_port


def address_check(default_port: int) -> Any:
    """The validator of a section's optional `address`."""

    def check(address: str | None) -> str | None:
        if address is not None:
            split_address(address, default_port)
        return address

    return field_validator("address")(check)


def host_name(text: str) -> str:
    """The host of HOST or HOST:PORT, as a browser would send it."""
    if "*" in text or not (host := split_address(text, WEB_PORT, "")[0].removesuffix(".")):
        raise ValueError("expected a name or an address, such as home.example.org")
    return host.encode("idna").decode()


def _one_host(text: str) -> str:
    try:
        host_name(text)
    except ValueError:
        raise ValueError("expected one name or address, such as home.example.org, with no http:// or *") from None
    return text


def local_name() -> str:
    """What multicast DNS calls this machine."""
    return f"{socket.gethostname().partition('.')[0].lower()}.local"


class WebSettings(Section):
    """The page for watching, drawing and tuning from a browser. docs/running.md describes it."""

    address: str | None = setting(
        None,
        f"Where to listen: a port such as {WEB_PORT} for this machine alone, or 0.0.0.0:{WEB_PORT} for the "
        f"whole network, which needs a password in {WEB_PASSWORD_VARIABLE}.",
        restart=True,
        coerce_numbers_to_str=True,
    )
    hosts: tuple[Annotated[str, AfterValidator(_one_host)], ...] = setting(
        (), "Other names or addresses by which browsers reach this machine.", restart=True, max_length=100
    )
    url: str | None = setting(
        None,
        "The page's address behind a reverse proxy, such as https://home.example.org/hall/.",
        restart=True,
        max_length=200,
    )
    cert_file: str | None = setting(None, "To serve TLS, a PEM file of the certificate and its chain.", restart=True)
    key_file: str | None = setting(None, "The certificate's private key, if it is not in that file.", restart=True)

    _is_an_address = address_check(WEB_PORT)

    @property
    def link(self) -> str | None:
        """Where a browser finds the page, or None if it is off."""
        return self.url or self.direct_link(*split_address(self.address, WEB_PORT)) if self.address else None

    def direct_link(self, host: str, port: int) -> str:
        host = local_name() if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        return f"{'https' if self.cert_file else 'http'}://{host}:{port}/"

    @field_validator("url")
    @classmethod
    def _is_a_link(cls, url: str | None) -> str | None:
        if url is None:
            return None
        try:
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and host_name(parts.netloc) and not set(url) & set("?# "):
                return url.rstrip("/") + "/"
        except ValueError:
            pass
        raise ValueError("expected an address such as https://home.example.org/hall/, with no password or query")

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("key_file also needs cert_file")
        return self


class Broker(NamedTuple):
    host: str
    port: int
    tls: bool
    user: str
    password: str

    def __repr__(self) -> str:
        return f"{self.host}:{self.port}"


def parse_broker(url: str) -> Broker:
    """The password may hold any character, unescaped. The error never repeats the text."""
    scheme, rest = url.split("://", 1) if "://" in url else ("mqtt", url)
    scheme = scheme.lower()
    login, _, address = rest.rpartition("@")
    user, _, password = login.partition(":")
    if scheme not in MQTT_PORTS:
        raise ValueError("expected mqtt://USER@HOST:PORT, or mqtts:// for TLS")
    host, port = split_address(address.removesuffix("/"), MQTT_PORTS[scheme])
    return Broker(host, port, scheme == "mqtts", unquote(user), unquote(password))


def _plain_topic(topic: str) -> str:
    topic = topic.strip("/")
    if not topic or not topic.isprintable() or topic.startswith("$") or "#" in topic or "+" in topic:
        raise ValueError("a topic cannot be empty, start with $, or hold # or +")
    return topic


Topic = Annotated[str, AfterValidator(_plain_topic)]


class MqttSettings(Section):
    """Counts and events to an MQTT broker, where Home Assistant finds them by itself."""

    url: str | None = setting(
        None,
        f"The broker, as mqtt://USER@HOST:PORT, or mqtts:// for TLS. "
        f"The password is read from {MQTT_PASSWORD_VARIABLE}.",
        restart=True,
        repr=False,
    )
    ca_file: str | None = setting(
        None, "For TLS, a PEM file of the authority that signed the broker's certificate, if private.", restart=True
    )
    topic: Topic = setting("roomtrack", "What every topic starts with.", restart=True, max_length=200)
    discovery: bool = setting(True, "Whether to announce the room to Home Assistant.", restart=True)
    discovery_topic: Topic = setting(
        "homeassistant", "Home Assistant's discovery prefix.", restart=True, max_length=200
    )

    @field_validator("url")
    @classmethod
    def _is_a_broker(cls, url: str | None) -> str | None:
        if url is not None:
            parse_broker(url)
        return url


class TuioSettings(Section):
    """People as TUIO 1.1 cursors and blobs, for interactive installations."""

    address: str | None = setting(
        None, "Where to send, as HOST:PORT, such as 127.0.0.1:3333.", restart=True, coerce_numbers_to_str=True
    )

    _is_an_address = address_check(TUIO_PORT)


class MetricsSettings(Section):
    """A Prometheus endpoint with frames, drops, latency and signal. It needs the `metrics` extra."""

    address: str | None = setting(
        None,
        "Where to listen: a port such as 9477 for this machine alone, or 0.0.0.0:9477 for the whole network.",
        restart=True,
        coerce_numbers_to_str=True,
    )

    _is_an_address = address_check(METRICS_PORT)
