"""Analogue framegrabbers and webcams on Linux, through V4L2's own ioctls.

OpenCV's backend cannot list inputs, set a TV standard or see that the signal is lost.
"""
