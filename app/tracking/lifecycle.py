"""The one place where a track's state changes: by its running belief that it is a person.

At each look, the belief moves by how far the detector's score is above or below a bar. The bar is
`detector.threshold`, lowered by what the tracker knows and the detector does not: that the thing has travelled, still
stirs, and is foreground. It is raised for what is too small for its place, or within someone else.
"""

import math

from roomtrack.config.sections.tracking import NO_MODEL
from roomtrack.detection.schedule import Look
from roomtrack.kernels.people.fragments import MIXED
from roomtrack.kernels.pixels.background import CANDIDATE, DETECTED, PERSON, RESTING
from roomtrack.kernels.support.rectangles import area_of, share_inside
from roomtrack.kernels.support.smoothing import share_of
from roomtrack.tracking.association import LIFELESS, Sighting, is_stranger
from roomtrack.tracking.identities import DOUBT, Identities
from roomtrack.tracking.scene import TrackedScene
from roomtrack.tracking.sizes import height_on_floor_m
from roomtrack.tracking.track import State, Track

LEAST_BELIEF, MOST_BELIEF = -1.0, 8.0
LONGEST_LOOK_S = 0.3
"""One look is never worth more than this, since a picture that has not changed says nothing new."""
FULL_TRAVEL = 2
"""Times `people.confirm_travel`, for all of the credit."""
HALF = 0.5
"""Of a measure from 0 to 1, such as fill, stir or cover: the point at which it counts as so."""
PROVEN_TRAVEL = 1.0
"""Only someone who has come this many body sizes can hide."""
WOBBLE_PX = 2.5
"""A box can move this far with nothing in it going anywhere."""
STATUE_S, STATUE_BAR = 120.0, 0.15
"""What has never stirred must, after this long, score this much over the threshold."""
USUAL_LEEWAY = 0.6 * (1 - 0.6)
"""Credits are full at the default threshold. They shrink toward 0 and 1, so that those mean everything and nothing."""
JUST_NOW_S = 1.0
WALKING_SPEED = 0.4
"""In body sizes a second."""
STEP = 0.25
"""In body sizes. Someone who only stands up from behind a sofa goes less far to the side."""
DUCKED, SMALL = 0.75, 0.7
"""Shares of the height of someone who walks there."""
USUAL_HEIGHT = 0.8
"""Of someone who stands in a small room, as a share of the picture's height."""
MOST_SHELTER, ALL_BUT_HIDDEN = 0.95, 0.88
HEAD_S = 1.5
CANDIDATE_WEIGHT = 0.25


class LifeCycle:
    def __init__(self, scene: TrackedScene) -> None:
        self._scene = scene
        self.identities = Identities(scene)
        self._looked_at = -math.inf

    def advance(self, tracks: list[Track], newcomers: list[Sighting], look: Look) -> None:
        """Take one look's evidence, which the association has put on the `tracks` that it took in."""
        scene, known = self._scene, len(self._scene.tracks)
        for track in tracks:
            since_s, track.looked_at = scene.now - track.looked_at, scene.now
            self._note_history(track, since_s, min(since_s, LONGEST_LOOK_S))
            self._weigh(track, track.fill, min(since_s, LONGEST_LOOK_S))
        last_look_at, self._looked_at = self._looked_at, scene.now
        worth_s = min(scene.now - last_look_at, LONGEST_LOOK_S)
        unused = [each for each in newcomers if not self._begin(each, worth_s)]
        lifeless = [
            each.sample.edges for each in unused if max(each.fill, each.stir) < LIFELESS and self._cover(each) < MIXED
        ]
        scene.furniture.note(lifeless, look, last_look_at, scene.now, scene.parameters.furniture_s)
        for track in tracks + scene.tracks[known:]:
            if track.state is not State.GONE:
                self._decide(track)

    def note_new_background(self) -> None:
        """It may have taken in whoever was at rest."""
        for track in self._scene.tracks:
            track.stands_out &= track.stirring > HALF

    def end(self, track: Track, *, left: bool = False) -> None:
        if track.id:
            self.identities.remember(track, left_the_room=left)
        if self._unstirred_s(track) > HALF * STATUE_S:
            self._scene.furniture.add(track.edges, self._scene.now)
        track.state = State.GONE
        self._scene.remove(track)

    def reason_against(self, track: Track) -> str:
        """The setting that keeps a candidate from being reported."""
        if self._is_too_short(track):
            return "people.min_height_m"
        return "people.confirm_travel" if self._scene.config.detector.model == NO_MODEL else "detector.threshold"

    def _begin(self, newcomer: Sighting, worth_s: float) -> bool:
        """Whether it starts a candidate. Its score may be lower, the more life it shows."""
        scene, edges = self._scene, newcomer.sample.edges
        least_score = scene.config.detector.threshold * (1 - HALF * max(newcomer.fill, newcomer.stir))
        expected = self.identities.expected_at(edges)
        if (
            (newcomer.score < least_score and not expected)
            or area_of(edges) < scene.min_area
            or scene.exits.is_ignored(edges)
            or not scene.has_room
        ):
            return False
        track = scene.start(newcomer.sample, newcomer.error_px)
        track.cover = self._cover(newcomer)
        track.score, track.stirring = newcomer.score, newcomer.stir * (1 - track.cover)
        track.came_by_exit = scene.exits.is_exit(edges)
        if expected:
            track.belief, track.travel = MOST_BELIEF, 2 * PROVEN_TRAVEL
        self._weigh(track, newcomer.fill, worth_s)
        return True

    def _cover(self, newcomer: Sighting) -> float:
        return max((share_inside(newcomer.sample.edges, person.edges) for person in self._scene.people), default=0.0)

    def _note_history(self, track: Track, since_s: float, worth_s: float) -> None:
        scene = self._scene
        track.stirring = max(
            track.stir * (1 - track.cover), track.stirring * math.exp(-since_s / scene.parameters.stir_s)
        )
        track.greatest_stir = max(track.greatest_stir, track.stirring)
        if track.score is None and track.fill < HALF:
            return
        track.seen_at, track.greatest_size = scene.now, max(track.greatest_size, track.size)
        top = track.edges[1]
        track.head_y = min(top, track.head_y + share_of(since_s, HEAD_S) * (top - track.head_y))
        if track.score is not None:
            track.detected_at, track.best_score = scene.now, max(track.best_score, track.score)
            if track.score > scene.faint_score:
                track.stands_out = track.fill > HALF and self.travelled(track) == 1
        if track.stir > HALF:
            distance_px = math.dist(track.origin, (track.x, track.y)) - WOBBLE_PX
            track.travel = max(track.travel, distance_px / track.greatest_size)
            self._note_walk(track, worth_s)

    def _note_walk(self, track: Track, worth_s: float) -> None:
        scene = self._scene
        in_the_clear = not track.cover and not scene.exits.at_border(track.edges)
        if abs(track.velocity_x) > WALKING_SPEED * track.size:
            track.walked_at = scene.now
            track.walking_height = max(track.height, HALF * (track.height + track.walking_height))
            if in_the_clear and self._sureness(track) == 1:
                scene.sizes.learn(track.edges, worth_s)
        # Soon after the start, people show up wherever they stood, and that is no door.
        just_in = scene.now - track.born_at < JUST_NOW_S < track.born_at - JUST_NOW_S and not track.came_by_exit
        (left, top, right, bottom), step = track.edges, track.x - track.origin[0]
        if track.id and just_in and in_the_clear and abs(step) > STEP * track.size:
            scene.exits.learn((left - step, top, right - step, bottom))

    def _weigh(self, track: Track, fill: float, worth_s: float) -> None:
        tuned = self._scene.parameters
        lead = (track.score or 0.0) - self._bar(track, fill)
        rate = tuned.gain_per_s if lead > 0 else tuned.loss_per_s * self._blame(track)
        track.belief = min(track.belief + lead * rate * worth_s, MOST_BELIEF)

    def _bar(self, track: Track, fill: float) -> float:
        tuned, sureness = self._scene.parameters, self._sureness(track)
        life, travelled = max(fill, track.stirring), self.travelled(track)
        credit = tuned.life_credit * fill + tuned.travel_credit * life * travelled * self._uprightness(track)
        threshold = self._scene.config.detector.threshold
        bar = threshold - credit * threshold * (1 - threshold) / USUAL_LEEWAY
        # A plant stirs too, but it neither travels nor ever scores well.
        if track.id and (travelled == 1 or track.best_score > threshold + STATUE_BAR):
            bar *= 1 - sureness * (tuned.sure_credit + tuned.alive_credit * life * (1 - tuned.sure_credit))
        bar += min(self._unstirred_s(track) / STATUE_S, 1) * (threshold + STATUE_BAR - bar)
        if sureness < 1:
            bar += (1 - sureness) * (tuned.small_penalty * self._smallness(track) + self._is_too_short(track))
        return bar + tuned.overlap_penalty * track.cover * track.cover

    def _blame(self, track: Track) -> float:
        """How much a poor score counts against someone, given why the detector may have missed them."""
        scene, tuned = self._scene, self._scene.parameters
        if not track.id:
            return 1.0
        if track.seen_at < scene.now and track.cover < HALF:
            if self._has_walked_off(track):
                return tuned.walk_off
            return 0.0 if self._sureness(track) == 1 and track.travel > PROVEN_TRAVEL else 1.0
        # People stand behind one another for long, but they seldom walk so without some of their own colours showing.
        showing = track.fill * (track.unlikeness < DOUBT)
        excuse = (track.travel > PROVEN_TRAVEL) * max(1 - track.stir, showing)
        shelter = tuned.shelter + (MOST_SHELTER - tuned.shelter) * excuse
        return (1 - self._resting(track)) * (1 - shelter * min(track.cover / ALL_BUT_HIDDEN, 1))

    def _resting(self, track: Track) -> float:
        """Nobody can leave without moving. So someone sure is held by whatever keeps still and looks like them: by
        foreground or, if they walked in and the background has since taken them, by a weak detection."""
        if not track.sample or self._sureness(track) < 1:
            return 0.0
        held = track.fill * (1 - track.stir * max(track.cover, self._scene.parameters.stir_doubt))
        if track.score and track.travel > PROVEN_TRAVEL and self._unstirred_s(track) <= STATUE_S:
            held = max(held, (track.score > self._scene.faint_score) * (track.stirring < LIFELESS))
        return held * min(max(3 - 4 * track.unlikeness, 0), 1)

    def _unstirred_s(self, track: Track) -> float:
        """Its age if it has never stirred, and else 0."""
        return self._scene.now - track.born_at if track.greatest_stir < HALF else 0.0

    def _decide(self, track: Track) -> None:
        scene = self._scene
        unseen_s = scene.now - track.seen_at
        vanished = unseen_s > 0 and track.cover < HALF
        dwindled = track.score is None and track.size < HALF * track.greatest_size
        replaced = track.score is None and track.cover < HALF and is_stranger(scene, track, track.unlikeness)
        if (vanished or dwindled or replaced) and track.stirring > HALF and scene.exits.is_exit(track.edges):
            self.end(track, left=True)
        elif track.belief < (0 if track.id else LEAST_BELIEF) or (vanished and unseen_s > scene.config.people.hidden_s):
            self.end(track)
        elif not track.id and not (self._is_convincing(track) and self._admit(track)):
            self._enter(track, State.CANDIDATE)
        else:
            self._enter(track, State.HIDDEN if vanished else State.OCCLUDED if track.cover > MIXED else State.VISIBLE)

    def _is_convincing(self, track: Track) -> bool:
        return track.score is not None and track.belief >= self._scene.parameters.confirm_belief

    def _admit(self, track: Track, *, at_once: bool = False) -> bool:
        """Give a candidate its id, unless it needs longer to be recognised."""
        scene, identity = self._scene, self.identities.identify(track, at_once=at_once)
        if not identity:
            return False
        former = next((one for one in scene.people if one.identity is identity), None)
        scene.assign(track, identity)
        if former:
            former.id = 0
            if (former.score or 0) < scene.config.detector.threshold or not former.sample:
                track.belief, track.travel = max(track.belief, former.belief), max(track.travel, former.travel)
                self.end(former)
            else:
                scene.renew(former, former.sample)
                self._admit(former, at_once=True)
        return True

    def _enter(self, track: Track, state: State) -> None:
        track.state = state
        if state is State.CANDIDATE:
            track.weight, track.hold = CANDIDATE_WEIGHT, CANDIDATE if track.belief > 0 or track.stirring > HALF else 0
        elif state is State.HIDDEN:
            track.weight, track.hold = 0.0, 0
        elif (track.score or 0) > self._scene.config.detector.threshold and not self._scene.from_blobs:
            track.weight, track.hold = 1.0, DETECTED
        else:
            track.weight, track.hold = 1.0, RESTING if self._sureness(track) == 1 and track.stir < HALF else PERSON

    def _sureness(self, track: Track) -> float:
        return min(max(track.belief / self._scene.parameters.sure_belief, 0.0), 1.0)

    def travelled(self, track: Track) -> float:
        return min((track.travel + 1e-9) / (FULL_TRAVEL * self._scene.config.people.confirm_travel + 1e-9), 1.0)

    def _has_walked_off(self, track: Track) -> bool:
        """Someone who goes out of sight at full height, where no door is drawn, has probably found one."""
        full_height = self._scene.sizes.height(track.edges[3]) or track.walking_height
        upright = track.height > DUCKED * full_height and track.stirring > HALF
        ducked = track.edges[1] - track.head_y > HALF * track.height
        return (upright or track.seen_at - track.walked_at < HALF) and not ducked and not self._scene.exits.all_known

    def _uprightness(self, track: Track) -> float:
        """From 0 for what is as wide as it is tall, like a pet, to 1 for what is twice as tall, or seen from above."""
        if self._scene.from_above:
            return 1.0
        return min(max(track.height / (track.width * self._scene.stretch) - 1, 0.0), 1.0)

    def _smallness(self, track: Track) -> float:
        """Until people's size there is known, anyone may just be far off. But half of a pet looks like them too."""
        scene, edges = self._scene, track.edges
        expected = scene.sizes.height(edges[3]) or scene.exits.at_side(edges) * USUAL_HEIGHT * scene.height
        if not expected or scene.exits.at_top_or_bottom(edges):
            return 0.0
        length = max(track.height, track.width * scene.stretch)
        return min(max(2 * (1 - length / (SMALL * expected)), 0.0), 1.0)

    def _is_too_short(self, track: Track) -> bool:
        scene = self._scene
        height_m = scene.floor and height_on_floor_m(scene.floor, track.edges, scene.width, scene.height)
        if not height_m:
            return False
        # Someone who lies down is still long.
        return height_m * max(1, HALF * track.width * scene.stretch / track.height) < scene.config.people.min_height_m
