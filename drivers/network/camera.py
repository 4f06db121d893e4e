"""Connect to a network camera, and find out what it sends."""

import io
import logging
import socket
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from roomtrack.drivers.decoding import open_container, open_playlist
from roomtrack.drivers.limits import JPEG, PNG, too_large
from roomtrack.drivers.live.connection import CameraAbsent, Connection
from roomtrack.drivers.network.address import Address
from roomtrack.drivers.network.failures import explained, refusal
from roomtrack.drivers.network.jpeg import MAX_PICTURE_BYTES, JpegConnection, poll, split_parts
from roomtrack.drivers.network.stream import StreamConnection
from roomtrack.drivers.network.tls import Trust, refuse_unchecked
from roomtrack.drivers.options import DecoderOptions

# It would log each address whole.
logging.getLogger("httpx").setLevel(logging.WARNING)

CONNECT_TIMEOUT_S = 5.0
READ_TIMEOUT_S = 12.0
"""So the slowest camera that works sends a frame every 10 s."""
RTSP_OPTIONS = {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video", "probesize": "32"}
"""RTSP describes its streams, so FFmpeg need not read ahead, which could take until the next key frame."""
PLAYLIST = b"#EXTM3U"


class NetworkOptions(NamedTuple):
    ca_file: Path | None = None
    snapshot_rate_hz: float = 5.0
    decoder: DecoderOptions = DecoderOptions()


class NetworkCamera:
    def __init__(self, address: Address, options: NetworkOptions) -> None:
        self._address, self._options = address, options
        self._trust = Trust(options.ca_file)
        refuse_unchecked(address)

    def connect(self) -> Connection:
        with explained(self._address, connected=False), ExitStack() as opened:
            return self._connect_http(opened) if self._address.scheme.startswith("http") else self._connect_rtsp(opened)

    def _connect_rtsp(self, opened: ExitStack) -> Connection:
        # FFmpeg gives one error for an unknown name and for much else.
        socket.getaddrinfo(self._address.host, self._address.port)
        return self._leave_to_ffmpeg(opened, RTSP_OPTIONS, paced=False)

    def _leave_to_ffmpeg(self, opened: ExitStack, options: dict[str, str], paced: bool) -> Connection:
        address, decoder = self._address, self._options.decoder
        if address.is_encrypted:
            options = options | opened.enter_context(self._trust.ffmpeg_options(address, CONNECT_TIMEOUT_S))
        container = open_container(address.url_with_login, options, decoder.hardware, READ_TIMEOUT_S)
        return StreamConnection(address, opened.enter_context(container), opened, decoder, paced=paced)

    def _connect_http(self, opened: ExitStack) -> Connection:
        """HTTP is not left to FFmpeg, which cannot answer a digest login that asks for SHA-256."""
        address, decoder = self._address, self._options.decoder
        client = opened.enter_context(self._client())
        response = opened.enter_context(self._request(client, address.url))
        kind, rest = response.headers.get("content-type", "").lower(), response.iter_bytes()
        start = b""
        while len(start) < len(PNG) and (chunk := next(rest, None)):
            start += chunk
        chunks, has_length = chain([start], rest), "content-length" in response.headers
        if kind.startswith("multipart/") or start.lstrip().startswith(b"--"):
            return JpegConnection(address, split_parts(chunks), opened, decoder)
        if start.startswith((JPEG, PNG)) and (has_length or not kind.startswith("video/")):
            fetches = chain(
                [self._whole(chunks)], poll(partial(self._snapshot, client), self._options.snapshot_rate_hz)
            )
            return JpegConnection(address, fetches, opened, decoder, start.startswith(PNG))
        if kind.startswith("text/html"):
            raise CameraAbsent(f"{address} sends a web page, not video: find the path of its stream or its snapshot")
        if start.startswith(PLAYLIST) and address.is_encrypted:
            # FFmpeg would accept any certificate for the segments, and send the login with them.
            response.close()
            container = open_playlist(str(response.url), partial(self._segment, client), decoder.hardware)
            return StreamConnection(address, opened.enter_context(container), opened, decoder, paced=True)
        if has_length or start.startswith(PLAYLIST):
            # FFmpeg must jump about in a file, and fetch the parts of a playlist.
            opened.close()
            return self._leave_to_ffmpeg(opened, {}, paced=True)
        container = open_container(ResponseBody(chunks), {"analyzeduration": "1000000"}, decoder.hardware)
        return StreamConnection(address, opened.enter_context(container), opened, decoder, paced=True)

    def _client(self) -> httpx.Client:
        address = self._address
        return httpx.Client(
            auth=Login(address.user, address.password) if address.user or address.password else None,
            verify=self._trust.context_for(address, CONNECT_TIMEOUT_S),
            timeout=httpx.Timeout(READ_TIMEOUT_S, connect=CONNECT_TIMEOUT_S),
            headers={"Cache-Control": "no-cache"},
            follow_redirects=True,
            trust_env=False,
        )

    @contextmanager
    def _request(self, client: httpx.Client, url: str, **options: Any) -> Iterator[httpx.Response]:
        with client.stream("GET", url, **options) as response:
            if not response.is_success:
                raise refusal(self._address, response.status_code)
            yield response

    def _snapshot(self, client: httpx.Client) -> bytes:
        """Empty if the camera was busy or broke off, since the next request may well succeed."""
        try:
            with client.stream("GET", self._address.url) as response:
                if response.is_client_error:
                    raise refusal(self._address, response.status_code)
                return self._whole(response.iter_bytes())
        except (httpx.RemoteProtocolError, httpx.ReadError):
            return b""

    def _segment(self, client: httpx.Client, url: str, options: dict[str, str]) -> bytes:
        """Only the camera itself is given the login."""
        is_own = url.startswith("https:") and httpx.URL(url).host == httpx.URL(self._address.url).host
        span = (
            {"Range": f"bytes={options['offset']}-{int(options['end_offset']) - 1}"} if "end_offset" in options else {}
        )
        with self._request(client, url, headers=span, auth=client.auth if is_own else None) as response:
            return self._whole(response.iter_bytes())

    def _whole(self, chunks: Iterator[bytes]) -> bytes:
        picture = bytearray()
        for chunk in chunks:
            picture += chunk
            if len(picture) > MAX_PICTURE_BYTES:
                raise too_large(f"the picture from {self._address}")
        return bytes(picture)


class Login(httpx.Auth):
    """Digest or Basic, as the camera asks. The password is not sent in the clear until it has asked for that."""

    def __init__(self, user: str, password: str) -> None:
        self._digest, self._basic = httpx.DigestAuth(user, password), httpx.BasicAuth(user, password)
        self._method: httpx.Auth = self._digest

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        flow = self._method.auth_flow(request)
        response = yield next(flow)
        if response.status_code != httpx.codes.UNAUTHORIZED or response.url.host != request.url.host:
            return
        offers = [offer.lower() for offer in response.headers.get_list("www-authenticate")]
        if self._method is self._digest and not any(offer.startswith("digest ") for offer in offers):
            self._method = self._basic
            yield from self._basic.auth_flow(request)
            return
        try:
            answer = flow.send(response)
        except (StopIteration, KeyError, NotImplementedError):
            return  # The login was wrong, or of a kind that httpx lacks. The status reports it.
        yield answer


class ResponseBody(io.RawIOBase):
    """An endless answer, as the file that PyAV reads."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._held = chunks, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        held = self._held or next(self._chunks, b"")
        count = min(len(buffer), len(held))
        buffer[:count], self._held = held[:count], held[count:]
        return count
