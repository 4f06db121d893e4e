"""How good tracks and masks are."""
