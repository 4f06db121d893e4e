"""One HTML page about who was where, from a tracks file or a recording."""
