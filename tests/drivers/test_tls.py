"""Which certificates are trusted, over RTSP and over HTTP."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import av
import pytest

from roomtrack import RoomtrackError, Signal
from roomtrack.drivers.decoding import open_container
from roomtrack.drivers.network import tls
from roomtrack.drivers.network.address import parse_address
from roomtrack.drivers.network.tls import Trust
from tests.drivers.support.clips import make_clip, open_with, write_video
from tests.drivers.support.contract import wait_for, wait_for_log
from tests.drivers.support.servers import RtspServer, file_server, make_certificate, mjpeg_server

needs_rtsps = pytest.mark.skipif(not tls.CHECKS_RTSPS, reason="this PyAV cannot check the certificate")


@pytest.fixture(autouse=True)
def stock_machine(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    make_certificate(folder, "authority")
    make_certificate(folder, "IP Camera")
    make_certificate(folder, "signed", "127.0.0.1", "authority")
    make_certificate(folder, "misnamed", "127.0.0.2", "authority")
    return folder


@pytest.fixture(params=[pytest.param("rtsps", marks=needs_rtsps), "https JPEG", "https file"])
def camera(request, folder, still_room):
    @contextmanager
    def over_rtsp(pem):
        with RtspServer(still_room, pem=pem) as server:
            yield server.url

    servers = {
        "rtsps": over_rtsp,
        "https JPEG": lambda pem: mjpeg_server(make_clip(), 50, pem=pem),
        "https file": lambda pem: file_server(still_room, pem),
    }
    return lambda name: servers[request.param](folder / f"{name}.pem")


@pytest.mark.parametrize(
    ("shown", "named"), [("IP Camera", "IP Camera"), ("signed", "authority"), ("misnamed", "misnamed")]
)
def test_a_named_certificate_or_authority_is_trusted(camera, folder, shown, named):
    with camera(shown) as url, open_with(url, ca_file=str(folder / f"{named}.crt")) as source:
        assert wait_for(source, Signal.OK)


def test_the_systems_authorities_are_trusted(camera, folder, tmp_path, monkeypatch):
    """A folder of authorities stands in for the system's, which a test must not change."""
    shutil.copy(folder / "authority.crt", tmp_path)
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with camera("signed") as url, open_with(url) as source:
        assert wait_for(source, Signal.OK)


@pytest.mark.parametrize(
    ("shown", "named"), [("IP Camera", None), ("IP Camera", "authority"), ("misnamed", "authority")]
)
def test_any_other_certificate_is_refused_by_name(camera, folder, shown, named, caplog):
    with camera(shown) as url, open_with(url, ca_file=named and str(folder / f"{named}.crt")) as source:
        wait_for_log(source, caplog, "has a certificate that is not trusted")
        assert source.read().signal is Signal.DISCONNECTED


@needs_rtsps
def test_ffmpeg_checks_the_connection_that_carries_the_login(folder, still_room):
    with (
        RtspServer(still_room, pem=folder / "signed.pem") as trusted,
        RtspServer(still_room, pem=folder / "IP Camera.pem") as other,
        Trust(folder / "authority.crt").ffmpeg_options(parse_address(trusted.url), 30) as options,
    ):
        open_container(trusted.url, options | {"rtsp_transport": "tcp", "probesize": "32"}, None, 30).close()
        with pytest.raises(av.FFmpegError):
            open_container(other.url, options | {"rtsp_transport": "tcp", "probesize": "32"}, None, 30)


def test_ffmpeg_checks_the_connection_that_fetches_a_file(folder, still_room):
    with (
        file_server(still_room, folder / "signed.pem") as trusted,
        file_server(still_room, folder / "IP Camera.pem") as other,
        Trust(folder / "authority.crt").ffmpeg_options(parse_address(trusted), 30) as options,
    ):
        open_container(trusted, options, None, 30).close()
        with pytest.raises(av.FFmpegError):
            open_container(other, options, None, 30)


@pytest.mark.parametrize("shown", ["signed", "IP Camera"])
def test_a_playlists_segments_are_checked_too(folder, tmp_path, shown, caplog):
    playlist = write_video(tmp_path / "live.m3u8", make_clip(200), 25, "-g", "25", "-hls_list_size", "0")
    with file_server(playlist, folder / f"{shown}.pem") as segments:
        playlist.write_text(playlist.read_text().replace("\nlive", "\n" + segments.removesuffix(".m3u8")))
        with (
            file_server(playlist, folder / "signed.pem") as url,
            open_with(url, ca_file=str(folder / "authority.crt")) as source,
        ):
            if shown == "signed":
                assert wait_for(source, Signal.OK, 60)
            else:
                wait_for_log(source, caplog, "has a certificate that is not trusted")


def test_rtsps_is_refused_without_connecting_where_pyav_cannot_check_it(monkeypatch):
    monkeypatch.setattr(tls, "CHECKS_RTSPS", False)
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(RoomtrackError, match="Install PyAV 16 or later") as refusal:
            open_with(f"RTSPS://viewer:secret@127.0.0.1:{server.getsockname()[1]}/room")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(("name", "cause"), [("gone.crt", "No such file"), ("signed.key", "no PEM certificate")])
def test_a_bad_ca_file_is_refused_at_once(folder, name, cause):
    with pytest.raises(RoomtrackError, match=rf"camera\.ca_file.*{cause}"):
        open_with("rtsps://127.0.0.1/room", ca_file=str(folder / name))
