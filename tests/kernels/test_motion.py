import numpy as np
import pytest

from roomtrack.kernels.people import association, fragments, motion
from roomtrack.kernels.people.bodies import Body
from roomtrack.kernels.support.compiler import prepare

prepare(association, fragments, motion)
SLOTS = np.zeros(1, np.int32)


def one_body(*edges):
    table = Body.table(1)
    motion.start(table, 0, *edges, 2.0)
    body = Body.at(table, 0)
    body.stir = body.weight = 1
    return table, body


def test_it_is_the_kalman_filter_of_the_textbook(random):
    table, body = one_body(50.0, 30.0, 70.0, 90.0)
    state, covariance = np.array([50.0, 70, 0]), np.diag([4, 4, body.across.velocity_velocity])
    for step in range(20):
        size, kept = body.size, np.exp(-0.1 / 2)
        motion.predict(table, SLOTS, 192, 144, 0.1, 1.5, 0.2, 2.0, 0.1)
        move, push = np.array([[1, 0, 0.1 * kept], [0, 1, 0.1 * kept], [0, 0, kept]]), np.array([0.1, 0.1, 1])
        noise = 0.1 * size**2 * (1.5**2 * np.outer(push, push) + 0.2**2 * np.diag([1, 1, 0]))
        state, covariance = move @ state, move @ covariance @ move.T + noise
        sides, errors = np.array([50, 70]) + 2 * step + random.normal(size=2), random.uniform(1, 3, 2)
        detection = np.array([[sides[0], 30, sides[1], 90, 1, errors[0], 1, errors[1], 1]])
        motion.follow_detection(table, 0, detection, 0, 1.0, 0.5)
        gain = covariance[:, :2] @ np.linalg.inv(covariance[:2, :2] + np.diag(errors**2))
        state, covariance = state + gain @ (sides - state[:2]), covariance - gain @ covariance[:2]
        np.testing.assert_allclose([body.edges[0], body.edges[2], body.velocity_x], state, atol=1e-6)


def test_a_side_at_the_border_stays_there():
    table, body = one_body(0.0, 30.0, 10.0, 90.0)
    body.across.velocity = 50
    motion.predict(table, SLOTS, 192, 144, 0.1, 1.0, 0.2, 1e9, 0.1)
    assert body.edges == pytest.approx((0, 30, 15, 90))


@pytest.mark.parametrize(("bias", "misfit", "right"), [(0, 0, 90), (20, 0, 70), (0, 1, 70)])
def test_an_outline_is_followed_unless_the_detector_has_shown_it_to_be_off(bias, misfit, right):
    table, body = one_body(50.0, 30.0, 70.0, 90.0)
    piece, body.across.high_bias, body.misfit = body.shown, bias, misfit
    piece.area, piece.left, piece.top, piece.right, piece.bottom = 900, 50, 30, 90, 90
    for _ in range(40):
        motion.predict(table, SLOTS, 192, 144, 0.04, 1.0, 0.3, 1.0, 0.1)
        motion.follow_outlines(table, SLOTS, 0.04, 0.03, 0.5, 50.0, 1.0, 1.0)
    assert body.edges[2] == pytest.approx(right, abs=1)


def test_misfits_are_students_t():
    from scipy.stats import t

    table, _ = one_body(50.0, 30.0, 70.0, 110.0)
    detections, misfits = (
        np.array([[50.0, 30, 70, 110, 1, 1, 1, 1, 1], [53, 28, 79, 140, 1, 1, 1, 1, 1]]),
        np.empty((1, 2)),
    )
    association.measure_misfits(table, SLOTS, detections, 0.1, misfits)
    surprise = -t.logpdf(detections[:, :4] - detections[0, :4], 3, scale=np.sqrt(4 + 1 + 5**2)).sum(1)
    assert misfits[0, 1] - misfits[0, 0] == pytest.approx(surprise[1] - surprise[0])


def test_contested_pixels_go_to_whoever_is_in_front():
    detections = np.array([[40.0, 20, 70, 90, 0.9, 1, 1, 1, 1], [55, 30, 85, 130, 0.8, 1, 1, 1, 1]])
    mask, owners, (clarity, fill) = np.full((144, 192), 255, np.uint8), np.ones((144, 192), np.uint8), np.empty((2, 2))
    association.paint_detections(detections, mask, owners, clarity, fill)
    assert (owners[50, 45], owners[50, 65], owners[120, 60], owners[5, 5]) == (1, 2, 2, 0)
    assert clarity[0] == pytest.approx(1 - 15 * 60 / (30 * 70))
    assert clarity[1] > 0.9
    np.testing.assert_allclose(fill, 1)


def test_stir_is_the_share_of_the_box_that_moves(random):
    stillness = random.integers(0, 200, (144, 192), dtype=np.uint8)
    distance = random.integers(0, 40, (144, 192), dtype=np.uint8)
    expected = ((stillness < 8) & (distance >= 16))[20:101:2, 30:71].mean() / fragments.STIRRING
    assert fragments.measure_stir(stillness, distance, 30.0, 20.0, 70.0, 100.0) == pytest.approx(expected, rel=0.01)
