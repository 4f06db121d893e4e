"""Everything that the tracker's steps share: the frame in hand, the tracks, and what is known of the room."""

import numpy as np

from roomtrack.config import Config
from roomtrack.kernels.people import motion
from roomtrack.kernels.people.bodies import MOST_BODIES, Body
from roomtrack.kernels.people.silhouettes import BANDS, BINS, SHAPE_COLUMNS, SHAPE_ROWS
from roomtrack.kernels.support.arrays import Bytes2
from roomtrack.kernels.support.rectangles import Edges
from roomtrack.segmentation.foreground import Foreground
from roomtrack.tracking.appearance import LooksPalette, Sample, take_sample
from roomtrack.tracking.appearances import APPEARANCES
from roomtrack.tracking.exits import Exits
from roomtrack.tracking.furniture import Furniture
from roomtrack.tracking.parameters import Parameters
from roomtrack.tracking.sizes import Sizes
from roomtrack.tracking.track import Identity, Track

FROM_ABOVE = 0.75
"""Where walkers are this wide for their height, the camera looks down on them."""
UNKNOWN_COLOURS = 0.027
"""Someone only glimpsed so far may turn out to wear anything."""


class TrackedScene:
    foreground: Foreground

    def __init__(self, config: Config, parameters: Parameters) -> None:
        self.parameters = parameters
        self.width, self.height = config.picture.width, config.picture.height
        self.stretch = 1.0
        """A working pixel's true width over its height."""
        self.now = self.elapsed_s = 0.0
        self.from_blobs = False
        """There is no model, so the detections say no more than the mask does."""
        self.tracks: list[Track] = []
        self.bodies, self.slots = Body.table(MOST_BODIES), np.zeros(0, np.int32)
        self.shapes = np.zeros((MOST_BODIES, SHAPE_ROWS, SHAPE_COLUMNS), np.float32)
        self.tables = np.zeros((MOST_BODIES, BANDS, BINS), np.float32)
        self.owners = np.zeros((self.height, self.width), np.uint8)
        """For each pixel of the mask, 1 plus the slot of the track that it shows."""
        self.palette, self.sizes, self.exits = LooksPalette(), Sizes(), Exits(self.width, self.height)
        self.furniture = Furniture()
        self._free_slots = list(reversed(range(MOST_BODIES)))
        self.reconfigure(config)

    def reconfigure(self, config: Config) -> None:
        self.config = config
        self.min_area = config.detection.min_area / 100 * self.width * self.height
        self.faint_score = config.detector.threshold / 2
        """Furniture often scores as much as this."""
        self.floor = config.floor.fit()
        self._describe = APPEARANCES[config.tracking.appearance](config.tracking)
        self.exits.draw(config.scene)

    @property
    def has_room(self) -> bool:
        return bool(self._free_slots)

    @property
    def from_above(self) -> bool:
        return self.sizes.aspect * self.stretch > FROM_ABOVE

    @property
    def people(self) -> list[Track]:
        return [track for track in self.tracks if track.id]

    def sample(self, owners: Bytes2, owner: int, edges: Edges, clarity: float) -> Sample:
        sample = take_sample(self.foreground, owners, owner, edges, self.palette)
        sample.clarity = clarity
        return sample

    def assign(self, track: Track, identity: Identity) -> None:
        """Call it again whenever the identity changes."""
        track.identity, track.id = identity, identity.id
        self.tables[track.slot] = identity.appearance.table
        if identity.studied_s < 1:
            self.tables[track.slot] += UNKNOWN_COLOURS * (1 - identity.studied_s)

    def start(self, sample: Sample, error_px: float) -> Track:
        slot = self._free_slots.pop()
        track = Track.at(self.bodies, slot)
        track.reset()
        motion.start(self.bodies, slot, *sample.edges, error_px)
        track.slot, track.head_y = slot, sample.edges[1]
        self.renew(track, sample)
        self.tracks.append(track)
        self._list_slots()
        return track

    def renew(self, track: Track, sample: Sample) -> None:
        """Make it a stranger, first seen now."""
        track.sample, track.unlikeness, track.rivals, track.origin = sample, 0.0, [], (track.x, track.y)
        track.born_at = track.looked_at = track.detected_at = track.seen_at = self.now
        self.shapes[track.slot] = sample.shape
        self.assign(track, Identity(self._describe(sample)))

    def remove(self, track: Track) -> None:
        self.tracks.remove(track)
        self._free_slots.append(track.slot)
        self._list_slots()
        for other in self.tracks:
            if track in other.rivals:
                other.rivals.remove(track)

    def _list_slots(self) -> None:
        self.slots = np.array([track.slot for track in self.tracks], np.int32)
