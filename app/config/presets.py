"""Named sets of settings, by dotted key. They rank above the defaults and below the user's file."""

_THESIS_TRACKING = {"tracking.appearance": "mixture", "tracking.matcher": "features"}
_CHROMA_KEY_TRACKING = {"tracking.appearance": "mean_colour", "tracking.matcher": "features"}
_NEURAL_TRACKING = {"tracking.appearance": "rbf", "tracking.localiser": "neural", "tracking.mobiles": True}

PRESETS: dict[str, dict[str, object]] = {
    "thesis": {**_THESIS_TRACKING},
    "chroma-key": {**_CHROMA_KEY_TRACKING},
    "neural": {**_NEURAL_TRACKING},
}
