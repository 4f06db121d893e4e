from itertools import product

import numpy as np
import pytest

from roomtrack import Config
from roomtrack.detection.schedule import BLOB_LOOK, NO_LOOK
from roomtrack.drivers.demo import Scene as Room
from roomtrack.drivers.demo import floor_calibration
from roomtrack.drivers.demo.camera import HIGH, OVERHEAD, WALL
from roomtrack.drivers.demo.survey import in_picture
from roomtrack.kernels.bak import boxes
from roomtrack.kernels.people.pieces import Piece
from roomtrack.kernels.support.compiler import prepare
from roomtrack.tracking.bak.box_model import MobileKind, kind_of, misfits
from roomtrack.tracking.bak.fusion import BoxFusion
from roomtrack.tracking.bak.mobiles import Mobiles
from roomtrack.tracking.parameters import Parameters
from roomtrack.tracking.scene import TrackedScene
from tests.tracking_methods.figures import BLUE, GREEN, RED, STEP_S, Figure, Stage, foreground

NEURAL = "localiser=neural"


def outline(view, sides_m, turn=0.0):
    """The scene, and the edges of a box on its floor."""
    prepare(boxes)
    room = Room(view=view)
    corners = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1)))) * sides_m
    spin = [[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0], [0, 0, 1]]
    points = np.array(in_picture(room, corners @ spin + (0.3, 4.1, 0))) * (192, 144)
    return TrackedScene(Config.model_validate({"floor": floor_calibration(room)}), Parameters()), (
        *points.min(0),
        *points.max(0),
    )


@pytest.mark.parametrize("view", [WALL, HIGH, OVERHEAD])
@pytest.mark.parametrize("turn", [0, 0.5, np.pi / 2])
def test_the_usual_person_fits_at_any_orientation(view, turn):
    assert misfits(*outline(view, (0.5, 0.35, 1.7), turn))[0] < 0.05


@pytest.mark.parametrize(
    ("sides_m", "kind"),
    [
        ((0.4, 0.25, 1.1), MobileKind.PERSON),
        ((1.6, 0.6, 1.8), MobileKind.GROUP),
        ((0.5, 0.2, 0.3), MobileKind.OTHER),
        ((2.0, 0.8, 0.5), MobileKind.OTHER),
    ],
    ids=["child", "three abreast", "cat", "bench"],
)
def test_kinds_on_a_calibrated_floor(sides_m, kind):
    assert kind_of(*outline(WALL, sides_m)) is kind


def with_learnt_sizes(*overrides):
    stage = Stage(*overrides)
    for top in 22, 52:
        stage.scene.sizes.learn((50, top, 66, top + 48), 4)
    return stage


def test_kinds_by_learnt_sizes():
    blobs = [(50, 50, 66, 98), (50, 50, 100, 98), (50, 88, 66, 98), (0, 88, 10, 98)]
    scene = with_learnt_sizes().scene
    assert [kind_of(scene, edges) for edges in blobs] == [
        MobileKind.PERSON,
        MobileKind.GROUP,
        MobileKind.OTHER,
        MobileKind.PERSON,
    ]
    assert kind_of(Stage().scene, blobs[2]) is MobileKind.PERSON


def test_blobs_are_merged_only_while_that_makes_a_better_person():
    def piece(left, top, right, bottom):
        area = (right - left) * (bottom - top)
        return Piece(255, 0, area, area, left, top, right, bottom, area)

    mobiles, scene = Mobiles(), with_learnt_sizes().scene
    parts = [piece(50, 50, 66, 72), piece(51, 77, 65, 98), piece(64, 50, 80, 98), piece(120, 90, 130, 98)]
    assert [mobile.edges for mobile in mobiles.classify(scene, parts)] == [(64, 50, 80, 98), (50, 50, 66, 98)]


@pytest.mark.parametrize(("mobiles", "tracks"), [("true", 0), ("false", 1)])
def test_what_is_no_person_starts_no_track(mobiles, tracks):
    stage = with_learnt_sizes(f"mobiles={mobiles}")
    stage.walk([Figure(RED, 40, 88, 16, 10)], [1], 20)
    assert len(stage.scene.tracks) == tracks


@pytest.mark.parametrize(("walked_frames", "tracks"), [(6, 0), (40, 1)])
def test_a_target_that_mobiles_stop_confirming_is_removed_unless_proven(walked_frames, tracks):
    stage = with_learnt_sizes("mobiles=true", "unconfirmed_s=0.4")
    (figure,) = stage.walk([Figure(RED, 40)], [1], walked_frames)
    crouched = figure._replace(top=84, height=14)
    stage.walk([crouched], [0], 8)
    assert len(stage.scene.tracks) == 1
    stage.walk([crouched], [0], 8)
    assert len(stage.scene.tracks) == tracks


def box(height):
    return 0, 0, 20, height


@pytest.mark.parametrize(
    ("mapped", "mobile", "chosen"),
    [
        (box(96), box(100), box(96)),
        (box(50), box(150), None),
        (box(70), box(100), box(100)),
        (box(100), box(150), box(100)),
        (None, box(100), box(100)),
    ],
    ids=["they agree", "both jump", "the map is unlike the history", "a shadow joins the mobile", "the map is empty"],
)
def test_listing_1(mapped, mobile, chosen):
    assert BoxFusion(box(100)).choose(mapped, mobile) == chosen


def followed(*overrides):
    stage = Stage(NEURAL, *overrides)
    (figure,) = stage.walk([Figure(RED, 30)], [1], 30)
    (track,) = stage.scene.tracks
    return stage, figure, track, stage.tracker._targets.of[track]


def test_the_network_keeps_a_shadow_out_of_the_box():
    stage, figure, track, _ = followed()
    for left in range(figure.left + 1, figure.left + 5):
        front = foreground(figure._replace(left=left), Figure(((110, 118, 122),) * 2, left + 16, 90, 6, 8))
        front.distance = front.distance.copy()
        front.distance[:, left + 16 :] //= 9
        stage.tracker.follow(front, STEP_S, BLOB_LOOK)
    assert track.width == pytest.approx(16, abs=0.5)


@pytest.mark.parametrize(("distance", "bottom"), [(28, 95), (255, 98)], ids=["a shadow", "feet"])
def test_the_box_gives_up_only_faint_pixels_that_the_network_misses(distance, bottom):
    stage, figure, track, _ = followed()
    front = foreground(figure._replace(left=figure.left + 1))
    front.planes[:, 95:98] = front.planes[:, :3]
    front.distance = front.distance.copy()
    front.distance[95:98] = distance
    stage.tracker.follow(front, STEP_S, NO_LOOK)
    assert track.piece.bottom == bottom


def test_a_network_that_fails_is_trained_again():
    stage, figure, track, target = followed()
    (figure,) = stage.walk([figure._replace(clothes=GREEN)], [1], 20)
    assert target.extent() == figure.edges
    assert track.edges == pytest.approx(figure.edges, abs=0.5)


@pytest.mark.parametrize(
    ("reading", "height", "occluded"), [("drop", 32, True), ("level", 32, False), ("level", 4, True)]
)
def test_both_readings_of_a_static_occlusion(reading, height, occluded):
    stage, figure, track, target = followed(f"static_occlusion={reading}")
    stage.walk([figure._replace(height=height)], [1], 3)
    assert target.behind_thing is occluded
    assert (track.height > 47.5) is occluded


def test_whoever_is_behind_coasts_without_adapting():
    stage = Stage(NEURAL)
    figures = stage.walk([Figure(RED, 30), Figure(BLUE, 130)], [1, -1], 47)
    back, front = (stage.tracker._targets.of[stage.track_at(figure)] for figure in figures)
    ids, colours = stage.ids(figures), np.random.default_rng(0).uniform(0, 7, (3, 500)).astype(np.float32)
    before = back.network.chances(colours)
    figures = stage.walk(figures, [1, -1], 4)
    assert (back.behind_person, front.behind_person) == (True, False)
    assert (back.network.chances(colours) == before).all()
    assert stage.ids(stage.walk(figures, [1, -1], 25)) == ids
    assert not back.behind_person
