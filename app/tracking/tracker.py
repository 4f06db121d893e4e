"""One frame's way from the mask and detections to people: predict, measure, associate and update."""

from collections import deque
from collections.abc import Callable, Mapping

import numpy as np

from roomtrack.config import Config
from roomtrack.detection.blobs import TrackedPiece, detect_blobs
from roomtrack.detection.detections import NO_DETECTIONS, Detections
from roomtrack.detection.schedule import FEEDBACK_LAG, Look, Request
from roomtrack.kernels.people import histograms, listing
from roomtrack.kernels.people.pieces import Piece
from roomtrack.kernels.support.compiler import prepare
from roomtrack.kernels.support.rectangles import Edges
from roomtrack.segmentation.foreground import Foreground
from roomtrack.tracking.association import Associator
from roomtrack.tracking.bak.mobiles import Mobiles
from roomtrack.tracking.bak.targets import Targets
from roomtrack.tracking.lifecycle import HALF, LONGEST_LOOK_S, LifeCycle
from roomtrack.tracking.matching import LooksMatcher, Matcher, settle_rivals
from roomtrack.tracking.measurement import MaskMeasurer
from roomtrack.tracking.parameters import Parameters
from roomtrack.tracking.scene import TrackedScene
from roomtrack.tracking.thesis.matcher import FeatureMatcher
from roomtrack.tracking.track import Track

MATCHERS: dict[str, Callable[[], Matcher]] = {"looks": LooksMatcher, "features": FeatureMatcher}
STILL = 0.1
LEAST_MISFIT = 0.12
RECENT_LOOKS = 16


class PeopleTracker:
    def __init__(self, config: Config, parameters: Parameters | None = None) -> None:
        prepare(histograms, listing)
        self.scene = scene = TrackedScene(config, parameters or Parameters())
        self.life_cycle = LifeCycle(scene)
        self._measurer, self._associator = MaskMeasurer(), Associator((scene.height, scene.width))
        self._looks: deque[tuple[Look, Detections]] = deque(maxlen=RECENT_LOOKS)
        self._choose_methods()

    def reconfigure(self, config: Config) -> None:
        """People keep their tracks, and the appearance models that they have."""
        before = self.scene.config.tracking
        self.scene.reconfigure(config)
        if config.tracking != before:
            self._choose_methods()

    def follow(self, foreground: Foreground, elapsed_s: float, look: Look) -> None:
        """Between looks, the mask alone carries everyone on."""
        scene, detections, from_blobs = self.scene, look.detections, look.from_blobs
        scene.foreground, scene.elapsed_s, scene.from_blobs = foreground, elapsed_s, from_blobs
        scene.now += elapsed_s
        if not scene.tracks and detections is None and not from_blobs:
            return
        scene.palette.follow(foreground.brightness, foreground.tint)
        if foreground.relearnt:
            self.life_cycle.note_new_background()
        unclaimed = self._measure()
        if from_blobs:
            claims = [
                TrackedPiece(track.shown, track.edges, self.life_cycle.travelled(track), track.id > 0)
                for track in scene.tracks
                if track.piece
            ]
            detections = detect_blobs(claims, unclaimed, scene.min_area)
        if detections is not None:
            self._look(detections, look)

    def resume(self, last_id: int, expected: Mapping[int, Edges]) -> None:
        """Go on from an earlier run, before the first frame: its highest id, and where its people were."""
        self.life_cycle.identities.last_id, self.life_cycle.identities.expected = last_id, dict(expected)

    @property
    def detections(self) -> Detections:
        """For each part of the picture, those of the last look that took it in."""
        shown = NO_DETECTIONS
        for look, found in self._looks:
            kept = [not look.took_in(edges) for edges in shown[:, :4].tolist()]
            shown = np.concatenate([shown[np.array(kept, bool)], found])
        return shown

    @property
    def last_id(self) -> int:
        return self.life_cycle.identities.last_id

    @property
    def expected(self) -> Mapping[int, Edges]:
        """Those of the earlier run's people who have been neither seen again nor given up."""
        return self.life_cycle.identities.expected

    def request(self) -> Request:
        """For the frame that is about to be segmented."""
        scene = self.scene
        due: list[Edges] = []
        others: list[Edges] = []
        if scene.tracks:
            ahead_s, boxes = FEEDBACK_LAG * scene.elapsed_s, np.empty((len(scene.tracks), 4))
            listing.list_searches(scene.bodies, scene.slots, ahead_s, boxes)
            for track, (left, top, right, bottom) in zip(scene.tracks, boxes.tolist(), strict=True):
                is_due = scene.now + ahead_s - track.looked_at >= self._wait_s(track)
                (due if is_due else others).append((left, top, right, bottom))
        return Request(due, others)

    def _wait_s(self, track: Track) -> float:
        """How long it can do without a look. The better the mask has shown its box, the longer."""
        tuned, stirs = self.scene.parameters, track.stir > STILL
        vanishing = track.stirring > HALF and not track.shown.area
        # Whoever brings a detector of their own wants its boxes, more than they want speed.
        wanted = track.crowded or track.score is None or self._looks[-1][0].given is not None
        if track.belief < tuned.sure_belief or vanishing or (stirs and wanted):
            return 0.0
        return tuned.alone_wait_s / max(track.misfit, LEAST_MISFIT) if stirs else tuned.rest_wait_s

    def _choose_methods(self) -> None:
        settings = self.scene.config.tracking
        self._matcher = MATCHERS[settings.matcher]()
        self._mobiles = Mobiles() if settings.mobiles else None
        self._targets = Targets() if settings.localiser == "neural" else None

    def _measure(self) -> list[Piece]:
        """Gives the pieces of the mask that may be newcomers."""
        scene = self.scene
        unclaimed = self._measurer.measure(scene, self._targets.localise if self._targets else None)
        if self._mobiles:
            unclaimed = self._mobiles.classify(scene, unclaimed)
            for track in self._mobiles.list_noise(scene):
                self.life_cycle.end(track)
        if self._targets:
            self._targets.adapt(scene, self._mobiles.kinds if self._mobiles else {})
        self._measurer.correct(scene)
        self._matcher.observe(scene)
        return unclaimed

    def _look(self, detections: Detections, look: Look) -> None:
        """Tracks that it did not take in keep what their last look found."""
        scene, identities = self.scene, self.life_cycle.identities
        self._looks.append((look, detections))
        tracks = [track for track in scene.tracks if look.took_in(track.edges)]
        newcomers = self._associator.associate(scene, tracks, detections)
        if len(scene.tracks) > 1:
            settle_rivals(scene, tracks, self._matcher)
        for track in tracks:
            identities.study(track, min(scene.now - track.looked_at, LONGEST_LOOK_S))
        identities.forget_old()
        self.life_cycle.advance(tracks, newcomers, look)
