"""Recordings as a fake device: TIFF stacks, folders of frames and videos."""
