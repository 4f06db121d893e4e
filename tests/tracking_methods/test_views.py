from tests.tracking_methods.figures import BLACK, BLUE, RED, Figure, Stage


def pace(stage, figure, laps):
    for lap in range(laps):
        (figure,) = stage.walk([figure], [-1.5 if lap % 2 else 1.5], 80)
    for _ in range(60):
        stage.show()


def test_walkers_as_wide_as_they_are_tall_mean_a_camera_that_looks_down():
    stage = Stage()
    pace(stage, Figure(BLUE, 20, width=24, height=20), 2)
    assert not stage.scene.sizes.upright


def test_a_dog_does_not_once_people_have_been_seen_upright():
    stage = Stage()
    pace(stage, Figure(RED, 20), 2)
    pace(stage, Figure(BLACK, 20, top=82, width=24, height=16), 14)
    assert stage.scene.sizes.upright


def test_the_neural_localiser_leaves_boxes_seen_from_above_alone():
    stage = Stage("localiser=neural")
    pace(stage, Figure(BLUE, 20, width=24, height=24), 2)
    stage.walk([Figure(BLUE, 20, width=24, height=24)], [1.5], 80)
    assert [round(track.width) for track in stage.scene.tracks] == [24]
