"""Every tuned number of the tracker. `python -m benchmarks.training.search` sets them.

Lengths are in body sizes: the side of a square as large as the box. Each has the range in which it is searched.
"""

from dataclasses import dataclass, field


def tuned(value: float, least: float, most: float) -> float:
    return field(default=value, metadata={"range": (least, most)})


@dataclass(frozen=True, slots=True)
class Parameters:
    # Motion.
    acceleration: float = tuned(1.5, 0.4, 5)
    drift: float = tuned(0.18, 0.05, 0.8)
    """How fast each side of a box wanders by itself, as limbs and postures change."""
    coast_s: float = tuned(2.0, 0.5, 8)
    reach: float = tuned(0.12, 0.03, 0.4)
    """How far outside its box a track may take pixels that move."""

    # Measurement.
    detection_noise: float = tuned(0.8, 0.3, 3)
    outline_noise: float = tuned(0.04, 0.01, 0.2)
    crowded_noise: float = tuned(0.5, 0.05, 2)
    """Added to the outline's noise in a box that is wholly within another."""
    misfit_noise: float = tuned(2.5, 0.3, 8)
    """And where it has had nothing in common with the detector's box."""
    placing_noise: float = tuned(0.11, 0.02, 0.5)
    bias_share: float = tuned(0.6, 0.2, 1)
    bias_doubt: float = tuned(1.4, 0.1, 4)
    surprise: float = tuned(2.0, 0.1, 10)

    # Association.
    tolerance: float = tuned(0.1, 0.03, 0.3)
    worst_misfit: float = tuned(10.5, 6, 22)
    looks_weight: float = tuned(12.0, 1, 30)
    score_weight: float = tuned(4.0, 0.5, 12)
    belief_weight: float = tuned(6.0, 1, 12)

    # The belief, in logarithms of odds. It moves by how far the detector's score is above or below a bar.
    gain_per_s: float = tuned(32.0, 8, 60)
    loss_per_s: float = tuned(15.0, 4, 40)
    confirm_belief: float = tuned(1.3, 0.5, 4)
    sure_belief: float = tuned(5.0, 2.5, 7.5)
    travel_credit: float = tuned(0.15, 0.02, 0.3)
    life_credit: float = tuned(0.07, 0.005, 0.2)
    sure_credit: float = tuned(0.33, 0.05, 0.7)
    alive_credit: float = tuned(0.35, 0.05, 0.8)
    """The shares by which the bar falls for someone sure, and again if they stir or are foreground."""
    overlap_penalty: float = tuned(0.11, 0.02, 0.5)
    small_penalty: float = tuned(0.24, 0.02, 0.5)
    shelter: float = tuned(0.42, 0.1, 0.95)
    """The share of a loss that is excused in someone wholly behind another."""
    stir_doubt: float = tuned(0.2, 0.05, 1)
    """The share of a loss that counts against someone sure, while foreground that looks like them stirs."""
    walk_off: float = tuned(3.0, 1.5, 10)
    """How many times as fast the belief falls in someone who has walked out of sight."""
    furniture_s: float = tuned(6.0, 1, 40)
    """After this long, something that is detected but never moves counts for nothing."""
    stir_s: float = tuned(5.0, 1, 20)

    # Identity.
    looks_s: float = tuned(3.0, 0.7, 12)
    swap_margin: float = tuned(0.045, 0.01, 0.25)
    depth_weight: float = tuned(0.6, 0.1, 1.5)
    """Of the change in where someone's feet are, when ids are checked after an occlusion."""
    nearby_credit: float = tuned(0.3, 0.05, 0.6)
    inside_credit: float = tuned(0.15, 0.02, 0.5)
    """Taken off the distance to the looks of someone who was lost, from a newcomer who came by no exit."""
    recognise_s: float = tuned(0.8, 0.2, 1.5)

    # How long someone sure can go without a look: walking alone, and at rest.
    alone_wait_s: float = tuned(0.09, 0.04, 0.25)
    """This is divided by the track's `misfit`."""
    rest_wait_s: float = tuned(2.0, 1, 4)
