"""Results as pictures, for the window and --video."""
