"""Network addresses as users type them."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import field_validator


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
