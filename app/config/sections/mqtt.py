from typing import Annotated, NamedTuple
from urllib.parse import unquote

from pydantic import AfterValidator, field_validator

from roomtrack.config.section import Section, setting
from roomtrack.config.sections.addresses import split_address

PORTS = {"mqtt": 1883, "mqtts": 8883}
PASSWORD_VARIABLE = "ROOMTRACK_MQTT_PASSWORD"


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
    if scheme not in PORTS:
        raise ValueError("expected mqtt://USER@HOST:PORT, or mqtts:// for TLS")
    host, port = split_address(address.removesuffix("/"), PORTS[scheme])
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
        f"The broker, as mqtt://USER@HOST:PORT, or mqtts:// for TLS. The password is read from {PASSWORD_VARIABLE}.",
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
