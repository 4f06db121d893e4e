"""`roomtrack calibrate`: drawing places on the picture."""
