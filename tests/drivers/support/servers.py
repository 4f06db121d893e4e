"""Network cameras on loopback."""

import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path

import cv2

from tests.support.needs import missing, need_programs

SYSTEM_PYTHON = "/usr/bin/python3"
PASSWORD = "s3cr@t-word"


class RtspServer:
    def __init__(self, video):
        need_programs(SYSTEM_PYTHON)
        self.video, self.port = video, 0

    @property
    def url(self):
        return f"rtsp://viewer:{PASSWORD}@127.0.0.1:{self.port}/room"

    def start(self):
        script = Path(__file__).with_name("rtsp_server.py")
        command = [SYSTEM_PYTHON, script, self.video, str(self.port), f"viewer:{PASSWORD}"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE)
        if not (port := self.process.stdout.readline()):
            missing("GStreamer's RTSP server (.ci/install-cameras)")
        self.port = int(port)

    def stop(self):
        with self.process:
            self.process.kill()


@contextmanager
def mjpeg_server(clip, rate_hz):
    pictures = [cv2.imencode(".jpg", image)[1].tobytes() for image in clip]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            with suppress(OSError):
                for picture in cycle(pictures):
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
                    self.wfile.write(head.encode() + picture + b"\r\n")
                    time.sleep(1 / rate_hz)

        def log_message(self, *arguments):
            pass

    with _serving(Handler) as address:
        yield f"{address}/video"


@contextmanager
def file_server(path):
    with _serving(partial(SimpleHTTPRequestHandler, directory=path.parent)) as address:
        yield f"{address}/{path.name}"


@contextmanager
def _serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
