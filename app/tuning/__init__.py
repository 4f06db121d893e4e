"""`roomtrack tune`: search for the settings that score best on a user's own recordings."""
