"""Everything that the tracker's steps share: the frame in hand, the tracks, and what is known of the room."""

import math

import numpy as np

from roomtrack.config import Config
from roomtrack.kernels.bodies import BANDS, BINS, SHAPE_COLUMNS, SHAPE_ROWS
from roomtrack.segmentation.foreground import Foreground
from roomtrack.tracking.appearance import Palette, Sample, take_sample
from roomtrack.tracking.appearances import APPEARANCES
from roomtrack.tracking.exits import Exits
from roomtrack.tracking.pieces import Edges, Piece
from roomtrack.tracking.sizes import Sizes
from roomtrack.tracking.track import Identity, Track

MOST_TRACKS = 64
UNKNOWN_COLOURS = 0.029
"""Someone only glimpsed so far may turn out to wear anything."""


class Scene:
    foreground: Foreground

    def __init__(self, config: Config) -> None:
        self.width, self.height = config.picture.width, config.picture.height
        self.stretch = 1.0
        """A working pixel's true width over its height."""
        self.now = self.elapsed_s = self.relearnt_at = 0.0
        self.relit_at, self._usual_brightness = -math.inf, 0.0
        self.tracks: list[Track] = []
        self.shapes = np.zeros((MOST_TRACKS, SHAPE_ROWS, SHAPE_COLUMNS), np.float32)
        self.tables = np.zeros((MOST_TRACKS, BANDS, BINS), np.float32)
        self.owners = np.zeros((self.height, self.width), np.uint8)
        self.blob_areas: list[int] = []
        self.palette, self.sizes, self.exits = Palette(), Sizes(), Exits()
        self._free_slots = list(range(MOST_TRACKS))
        self.reconfigure(config)

    def reconfigure(self, config: Config) -> None:
        self.config = config
        self.min_area = config.detection.min_area / 100 * self.width * self.height
        self._describe = APPEARANCES[config.tracking.appearance](config.tracking)
        self.floor = config.floor.fit()
        self.exits.draw(config.scene, (self.height, self.width))

    def begin_frame(self, foreground: Foreground, elapsed_s: float) -> None:
        self.foreground, self.elapsed_s = foreground, elapsed_s
        self.now += elapsed_s
        self.palette.follow(foreground.brightness)
        change = foreground.brightness - (self._usual_brightness or foreground.brightness)
        self._usual_brightness = foreground.brightness - change * max(1 - elapsed_s, 0)
        if foreground.relearnt:
            self.relearnt_at = self.now
        if foreground.relearnt or abs(change) > 0.1 * foreground.brightness:
            self.relit_at = self.now

    @property
    def has_room(self) -> bool:
        return bool(self._free_slots)

    def at_border(self, edges: Edges, margin: float = 1.5) -> bool:
        left, top, right, bottom = edges
        return left < margin or top < margin or right > self.width - margin or bottom > self.height - margin

    def at_side(self, edges: Edges, margin: float = 1.5) -> bool:
        return edges[0] < margin or edges[2] > self.width - margin

    def slimness(self, width: float, height: float) -> float:
        return self.stretch * width / height

    def expected_height(self, bottom: float) -> float | None:
        """Of someone whose box ends at `bottom`. Unknown if their feet are out of the picture."""
        return self.sizes.height(bottom) if bottom < self.height - 1 else None

    def sample(self, piece: Piece, edges: Edges) -> Sample:
        return take_sample(self.foreground, self.owners, piece.owner, edges, self.palette)

    def new_identity(self, sample: Sample) -> Identity:
        return Identity(self._describe(sample))

    def assign(self, track: Track, identity: Identity) -> None:
        track.identity = identity
        self.tables[track.slot] = identity.appearance.table
        if identity.studied_s < 1:
            self.tables[track.slot] += UNKNOWN_COLOURS * (1 - identity.studied_s)

    def start(self, piece: Piece) -> Track:
        now, sample, firmness = self.now, self.sample(piece, piece.edges), piece.firm / piece.area
        identity, slot = self.new_identity(sample), self._free_slots.pop()
        track = Track(identity, slot, 0, 0, 0, 0, 0, piece.edges, now, now, now, sample, (0, 0, 0), firmness, piece)
        track.fit(piece)
        self.shapes[slot] = sample.shape
        self.assign(track, identity)
        self.tracks.append(track)
        return track

    def remove(self, track: Track) -> None:
        self.tracks.remove(track)
        self._free_slots.append(track.slot)
        track.piece = None
        for other in self.tracks:
            if track in other.rivals:
                other.rivals.remove(track)
