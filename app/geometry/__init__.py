"""Shapes in the picture, and the floor under them. It takes plain numbers, so that the config can check with it."""
