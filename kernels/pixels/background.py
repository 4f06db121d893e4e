"""Keeping the background: float32 planes, with the colour axes centred on 0."""

import numpy as np

from roomtrack.kernels.pixels.blobs import BLOB, ROW, START, STOP
from roomtrack.kernels.pixels.light import BLACK_OFFSET, GAIN, SATURATION, TINT_1, TINT_2
from roomtrack.kernels.pixels.planes import NEUTRAL
from roomtrack.kernels.pixels.stillness import MOVING_TICKS, TICK_S
from roomtrack.kernels.support.arrays import Bytes2, Bytes3, Doubles2, Floats1, Floats2, Floats3, Ints2
from roomtrack.kernels.support.compiler import helper, kernel

B, F = np.uint8, np.float32
CANDIDATE, PERSON, RESTING, DETECTED = 128, 253, 254, 255
"""Who holds a pixel back from the background. The last is someone whom a model has just seen."""
SETTLED, GHOST, OBJECT = 1, 2, 3
"""Gains that all mean "take the picture whole", and say why."""
RESTLESS_AFTER_S = 1.5
HELD_SUPPORT = 0.4
SHADED = 6
"""A distance that is not foreground, but may be someone's shadow or reflection."""
QUICKEST_SETTLE_S = 0.4
_MOST_SUPPORT_S = 60
_SET_DOWN_WITHIN_S = 2.5


@kernel
def fill_holds(holds: Doubles2, held: Bytes2) -> None:
    """Each row of `holds` starts with left, top, right, bottom and a level. `held` gets the highest level, else 0."""
    rows, columns = held.shape
    flat = held.reshape(-1)
    for i in range(flat.size):
        flat[i] = 0
    for hold in range(len(holds)):
        left, right = max(int(holds[hold, 0]), 0), max(min(int(holds[hold, 2] + 1), columns), 0)
        level = np.uint8(holds[hold, 4])
        for y in range(max(int(holds[hold, 1]), 0), min(int(holds[hold, 3] + 1), rows)):
            for at in range(np.uint64(y * columns + left), np.uint64(y * columns + right)):
                flat[at] = max(flat[at], level)


@kernel
def find_unexpected(runs: Ints2, held: Bytes2, stillness: Bytes2, found: Doubles2) -> None:
    """For each blob, the edges and the count of its pixels that move where nothing is held. `found` starts at 0."""
    for run in range(len(runs)):
        y, blob, count, first, last = np.uint64(runs[run, ROW]), runs[run, BLOB], 0, 0, 0
        for x in range(runs[run, START], runs[run, STOP]):
            if held[y, np.uint64(x)] == 0 and stillness[y, np.uint64(x)] < MOVING_TICKS:
                first, last, count = first if count else x, x, count + 1
        if count:
            if not found[blob, 4]:
                found[blob, 0], found[blob, 1] = first, y
            found[blob, 0], found[blob, 2] = min(found[blob, 0], first), max(found[blob, 2], last + 1)
            found[blob, 3], found[blob, 4] = y + 1, found[blob, 4] + count


@kernel
def choose_gains(
    mask: Bytes2,
    held: Bytes2,
    stillness: Bytes2,
    distance: Bytes2,
    shade_gain: float,
    settle_s: float,
    elapsed_s: float,
    background_gain: float,
    foreground_gain: float,
    variance_gain: float,
    restless_gain: float,
    support_s: Floats2,
    unrest_s: Floats2,
    gains: Floats2,
    trust: Floats2,
) -> None:
    """How much of the picture each pixel takes into the background (thesis 5.19) and, as `trust`, into its variance.

    Nothing changes where someone is `held`. Other foreground is taken whole once it has settled; if it never does,
    like a screen, its variance grows until it no longer counts. `support_s` is how long the background has been seen.
    """
    covered, holder, still = mask.reshape(-1), held.reshape(-1), stillness.reshape(-1)
    share, weight, seen = gains.reshape(-1), trust.reshape(-1), support_s.reshape(-1)
    quick, slow, calm, restless = F(background_gain), F(foreground_gain), F(variance_gain), F(restless_gain)
    far, shaded = distance.reshape(-1), F(shade_gain)
    settled, step = F(settle_s), F(elapsed_s)
    # Each loop reads first and then chooses. A read inside a choice vectorises only on the newest processors.
    for i in range(share.size):
        is_covered, is_held, is_shaded = covered[i] > 0, holder[i] > 0, far[i] >= B(SHADED)
        rested = F(still[i]) * F(TICK_S) >= min(settled, seen[i] + F(QUICKEST_SETTLE_S))
        foreground, plain = F(SETTLED) if rested else slow, shaded if is_shaded else quick
        share[i] = (foreground if is_covered else plain) * F(not is_held)
    unrest = unrest_s.reshape(-1)
    for i in range(share.size):
        is_covered, held_by = covered[i] > 0, holder[i]
        change = step if still[i] < B(MOVING_TICKS) else F(-0.5) * step
        unrested = min(max(unrest[i] + change * F(held_by == B(0)), F(0)), F(2 * RESTLESS_AFTER_S))
        flickering = restless * F(unrested > F(RESTLESS_AFTER_S))
        unrest[i], weight[i] = unrested, (flickering if is_covered else calm) * F(held_by < B(PERSON))
    for i in range(share.size):
        added = (F(HELD_SUPPORT) * step if holder[i] else step) * F(covered[i] == B(0))
        seen[i] = min(seen[i] + added, F(_MOST_SUPPORT_S)) * F(share[i] != F(SETTLED))


@kernel
def follow_objects(
    mask: Bytes2, held: Bytes2, linger_s: float, elapsed_s: float, gains: Floats2, timers_s: Floats2, objects: Bytes2
) -> None:
    """Mark in `objects`, for `linger_s`, what the background takes in where a person has just been. Caps gains at 1."""
    covered, holder, share = mask.reshape(-1), held.reshape(-1), gains.reshape(-1)
    left, marked, full, step = timers_s.reshape(-1), objects.reshape(-1), F(linger_s), F(elapsed_s)
    recent = F(max(linger_s - _SET_DOWN_WITHIN_S, 0))
    for i in range(left.size):
        gain, before, running = share[i], marked[i], max(left[i] - step, F(0))
        timer = full if B(covered[i] & holder[i]) >= B(PERSON) else running
        kept, set_down = (gain != F(GHOST)) & (timer > F(0)), (gain == F(OBJECT)) & (timer > recent)
        marked[i] = B(B(before * B(kept)) | B(255 * B(set_down)))
        left[i], share[i] = timer, min(gain, F(1))


@helper
def _updated_variance(variance: np.float32, squared: np.float32, weight: np.float32) -> np.float32:
    """An outlier counts only so far, and the result stays clear of denormal numbers, which are slow."""
    return variance + weight * (min(squared, F(6) * variance + F(25)) + F(0.01) - variance)


@kernel
def learn(
    planes: Bytes3, light: Floats1, gains: Floats2, trust: Floats2, background: Floats3, variance: Floats3
) -> None:
    """Relight the background, then move each pixel toward the picture by its own gain (thesis 5.14), and its
    variances of lightness and of colour by its `trust`."""
    now_0, now_1, now_2 = planes[0].reshape(-1), planes[1].reshape(-1), planes[2].reshape(-1)
    gain, saturation, tint_1, tint_2 = light[GAIN], light[SATURATION], light[TINT_1], light[TINT_2]
    share, weight = gains.reshape(-1), trust.reshape(-1)
    then_0, then_1, then_2 = background[0].reshape(-1), background[1].reshape(-1), background[2].reshape(-1)
    spread, colour_spread = variance[0].reshape(-1), variance[1].reshape(-1)
    for i in range(share.size):
        then = then_0[i] + F(BLACK_OFFSET)
        colour_1, colour_2 = saturation * then_1[i] + tint_1 * then, saturation * then_2[i] + tint_2 * then
        error_1, error_2 = F(now_1[i]) - F(NEUTRAL) - colour_1, F(now_2[i]) - F(NEUTRAL) - colour_2
        then_1[i], then_2[i] = colour_1 + share[i] * error_1, colour_2 + share[i] * error_2
        squared = F(0.5) * (error_1 * error_1 + error_2 * error_2)
        colour_spread[i] = _updated_variance(colour_spread[i], squared, weight[i])
    for i in range(share.size):
        lightness = min(max(gain * (then_0[i] + F(BLACK_OFFSET)) - F(BLACK_OFFSET), F(0)), F(255))
        error = F(now_0[i]) - lightness
        then_0[i] = lightness + share[i] * error
        spread[i] = _updated_variance(spread[i], error * error, weight[i])


@kernel
def coast(planes: Bytes3, gains: Floats2, momentum: float, slopes: Floats3, background: Floats3) -> None:
    """The Kalman filter's second state (thesis 5.14 to 5.16), to be run after `learn`: each pixel's rate of change
    takes the same correction as its value, decays by `momentum`, and carries the value on to the next step."""
    share, kept = gains.reshape(-1), F(momentum)
    for plane in range(3):
        now, then, slope = planes[plane].reshape(-1), background[plane].reshape(-1), slopes[plane].reshape(-1)
        centre = F(NEUTRAL if plane else 0)
        for i in range(share.size):
            # `learn` has already taken its share of the error.
            correction = (F(now[i]) - centre - then[i]) * share[i] / max(F(1) - share[i], F(1e-3))
            rate = kept * (slope[i] + correction)
            slope[i] = rate if share[i] < F(1) and abs(rate) > F(1e-6) else F(0)
            then[i] += slope[i]
