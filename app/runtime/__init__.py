"""Threads, clocks and files around the synchronous core."""
