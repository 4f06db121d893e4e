"""Who the foreground is."""
