"""The one error that users are meant to read."""


class RoomtrackError(Exception):
    """Bad input or a failed device. The message is one line that names the cause, and is shown with no traceback."""
