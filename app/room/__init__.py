"""What the people mean for the room: counts, zones, lines, metres and events."""

from roomtrack.room.room import Room

__all__ = ["Room"]
