"""What keeps any camera running: reconnecting, its clock, and telling a lost signal from an empty room."""
