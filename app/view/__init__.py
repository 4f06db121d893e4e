"""What the user sees of a run: the window, the progress bar and the summary."""
