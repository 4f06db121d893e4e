"""Frames in: cameras, streams, recordings and the demo room. Drivers take plain arguments, never the config."""
