"""Settings that find people and follow them."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from roomtrack.config.sections import Section, setting

NO_MODEL = "none"

Weight = Annotated[float, Field(ge=0, le=1)]
Weights = tuple[Weight, Weight, Weight, Weight]
"""Of colour, position, size and foot position."""


class DetectorSettings(Section):
    """The network that tells people from other things. docs/tuning.md describes it."""

    model: Literal["none"] | str | None = setting(
        None,
        "An ONNX file from YOLOX or Ultralytics, or none to take moving blobs for people. Empty is the built-in one.",
        restart=True,
        max_length=4096,
    )
    threshold: float = setting(
        0.6,
        "The score that something still needs to be a person, 0 to 1. Movement lowers it. Lower is more sensitive.",
        everyday=True,
        search=(0.4, 0.85),
        ge=0,
        le=1,
    )

    @property
    def is_users_own(self) -> bool:
        return bool(self.model) and self.model != NO_MODEL


class PeopleSettings(Section):
    """When someone counts as present."""

    confirm_travel: float = setting(
        0.15,
        "How far something must travel for that to speak for a person, in its own sizes. Lower is more sensitive.",
        everyday=True,
        search=(0.1, 1.5),
        ge=0,
        le=20,
    )
    min_height_m: float = setting(
        0.7,
        "Once the floor is calibrated, anything lower than this, in metres, is not a person. Lower is more sensitive.",
        ge=0,
        le=3,
    )
    hidden_s: float = setting(
        20.0,
        "Seconds that someone who vanishes away from an exit stays present. Higher holds them longer.",
        everyday=True,
        ge=0,
        le=86400,
    )
    remember_s: float = setting(
        600.0,
        "Seconds that the colours of someone who left are kept, to give their id back. 0 keeps nothing.",
        everyday=True,
        ge=0,
        le=604800,
    )
    return_distance: float = setting(
        0.28,
        "How unlike their old colours someone may be and get their id back, 0 to 1. Higher gives more ids back.",
        everyday=True,
        search=(0.1, 0.6),
        ge=0,
        le=1,
    )


class TrackingSettings(Section):
    """The methods that follow people and tell them apart. docs/papers.md describes each."""

    appearance: Literal["histogram", "mean_colour", "mixture", "rbf"] = setting(
        "histogram", "How looks are remembered: histogram, mean_colour, mixture (of Gaussians) or rbf (a network)."
    )
    localiser: Literal["silhouette", "neural"] = setting(
        "silhouette", "How a predicted position is improved: by silhouette, or by a neural map of each person."
    )
    matcher: Literal["looks", "features"] = setting(
        "looks", "What says who is who after an occlusion: looks alone, or features (looks, position, size and feet)."
    )
    provisional_s: float = setting(
        0.7, "Seconds that someone must be clear of others before their id is final. Higher checks longer.", ge=0, le=60
    )

    smoothing_s: float = setting(
        0.15, "Features matcher: seconds over which size and feet are averaged. Higher is steadier.", gt=0, le=60
    )
    occlusion_margin: float = setting(
        0.05,
        "Features matcher: how near predicted boxes must come for an occlusion, in body sizes. Higher expects more.",
        ge=0,
        le=2,
    )
    weights_all_occluded: Weights = setting(
        (0.4, 0.1, 0.25, 0.25), "Features matcher: weights of colour, position, size and feet if everyone was occluded."
    )
    weights_some_occluded: Weights = setting(
        (0.4, 0.3, 0.15, 0.15), "Features matcher: the same weights if someone stayed clear."
    )
    most_hypotheses: int = setting(
        6,
        "Features matcher: ways to divide a group that are put to the vote when it splits. 0 holds no vote.",
        ge=0,
        le=64,
    )

    mobiles: bool = setting(False, "Merge blobs, and refuse those that are no person or group, by a 3D box model.")
    unconfirmed_s: float = setting(
        1.0,
        "Mobiles: seconds that a newcomer lasts without fitting the box model. Higher is more patient.",
        ge=0,
        le=60,
    )

    label_threshold: float = setting(
        0.65,
        "Networks: the log-likelihood ratio above which a colour is the person's. Lower takes more colours.",
        ge=-5,
        le=5,
    )
    neuron_overlap: float = setting(
        0.8, "Networks: a new neuron's width over its distance from the nearest. Higher is smoother.", gt=0, le=3
    )
    most_neurons: int = setting(24, "Networks: neurons for one person. A group has twice as many.", ge=2, le=128)
    regions_above_px: int = setting(
        1000, "Networks: a box of more pixels than this is read in regions. Lower is faster and coarser.", ge=50
    )
    static_occlusion: Literal["drop", "level"] = setting(
        "level",
        "Neural localiser: someone is behind a thing when their map's density is at a low level, or has a drop.",
    )
    static_density: float = setting(
        0.1, "Neural localiser: that level, or that drop as a share of the usual density.", ge=0, le=1
    )
    dynamic_overlap: float = setting(
        0.6,
        "Neural localiser: the share of a box that another must cover for one of them to coast. Lower coasts sooner.",
        gt=0,
        le=1,
    )

    @field_validator("weights_all_occluded", "weights_some_occluded")
    @classmethod
    def _weighs_something(cls, weights: Weights) -> Weights:
        if not any(weights):
            raise ValueError("needs a weight above 0")
        return weights
