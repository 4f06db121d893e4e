"""Decide whether to trust a camera's certificate."""

import socket
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av

from roomtrack.drivers.network.address import Address
from roomtrack.errors import RoomtrackError

CHECKS_RTSPS = av.library_versions["libavformat"][0] >= 62
"""Before FFmpeg 8, RTSP ignores the options for TLS, and accepts any certificate."""


def refuse_unchecked(address: Address) -> None:
    if address.scheme == "rtsps" and not CHECKS_RTSPS:
        raise RoomtrackError(
            f"cannot use {address}: PyAV {av.__version__} does not check an rtsps:// camera's certificate. Install"
            " PyAV 16 or later (on Apple silicon, that needs macOS 14), or use the camera's https:// or rtsp:// address"
        )


class Trust:
    """The system's authorities, or else the certificates in `ca_file`."""

    def __init__(self, ca_file: Path | None) -> None:
        try:
            self._context = ssl.create_default_context(cafile=ca_file)
            self._named = "".join(ca_file.read_text(errors="replace").split()) if ca_file else ""
        except OSError as error:
            cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise RoomtrackError(f"cannot use camera.ca_file {ca_file}: {cause}") from error
        # Cameras' certificates lack the extensions that Python 3.13 asks for by default.
        self._context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN

    def context_for(self, address: Address, timeout_s: float) -> ssl.SSLContext:
        """A camera's own certificate seldom names its address, and need not: the user has vouched for that very one."""
        if self._named and address.is_encrypted:
            shown = ssl.get_server_certificate((address.host, address.port), timeout=timeout_s)
            self._context.check_hostname = "".join(shown.split()) not in self._named
        return self._context

    @contextmanager
    def ffmpeg_options(self, address: Address, timeout_s: float) -> Iterator[dict[str, str]]:
        """Have FFmpeg check the camera against the same authorities, which it could not find by itself.

        A handshake of our own comes first. It loads the authority, and its errors say what is wrong.
        """
        context = self.context_for(address, timeout_s)
        with (
            socket.create_connection((address.host, address.port), timeout_s) as plain,
            context.wrap_socket(plain, server_hostname=address.host) as camera,
        ):
            trusted = [camera.getpeercert(binary_form=True) or b"", *context.get_ca_certs(binary_form=True)]
            name = address.host if context.check_hostname else _first_name(camera.getpeercert() or {})
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "trusted.pem")).write_text("".join(map(ssl.DER_cert_to_PEM_cert, trusted)))
            yield {"tls_verify": "1", "ca_file": str(file), "verifyhost": name}


def _first_name(certificate: dict[str, Any]) -> str:
    names = [*certificate.get("subjectAltName", ()), *(pair for part in certificate["subject"] for pair in part)]
    return next((name for kind, name in names if kind in ("DNS", "IP Address", "commonName")), "")
