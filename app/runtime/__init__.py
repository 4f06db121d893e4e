"""The threads around the core, and the sources that feed them."""
