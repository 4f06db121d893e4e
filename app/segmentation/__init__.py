"""Which pixels are foreground, and what each blob is made of."""
