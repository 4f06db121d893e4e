"""Named sets of settings, by dotted key. They rank above the defaults and below the user's file."""

PRESETS: dict[str, dict[str, object]] = {
    "thesis": {},
    "chroma-key": {},
    "neural": {},
}
