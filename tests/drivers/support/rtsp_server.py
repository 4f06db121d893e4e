"""Serve an H.264 Matroska file over RTSP on loopback, with a login. Run by Debian's own Python: FILE PORT LOGIN."""

import sys

import gi

gi.require_versions({"Gst": "1.0", "GstRtsp": "1.0", "GstRtspServer": "1.0"})
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

path, port, login = sys.argv[1:]
Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(f'( filesrc location="{path}" ! matroskademux ! rtph264pay name=pay0 pt=96 config-interval=1 )')
factory.set_protocols(GstRtsp.RTSPLowerTrans.TCP)  # UDP would open more ports
permissions = GstRtspServer.RTSPPermissions()
for permission in ("media.factory.access", "media.factory.construct"):
    permissions.add_permission_for_role("viewer", permission, True)
factory.set_permissions(permissions)

token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
auth = GstRtspServer.RTSPAuth()
auth.add_basic(GstRtspServer.RTSPAuth.make_basic(*login.split(":", 1)), token)

server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(auth)
server.get_mount_points().add_factory("/room", factory)
server.attach()
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
