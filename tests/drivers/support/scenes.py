from roomtrack.drivers.demo import Scene
from roomtrack.drivers.demo.layout import LEFT, RIGHT
from roomtrack.drivers.demo.outfits import BLUE, RED


def two_visitors(rate_hz):
    """An empty room for two seconds. Then one person comes from each side, and they do not meet."""
    scene = Scene(rate_hz=rate_hz, duration_s=7)
    scene.person(RED).enter(LEFT, (-1.2, 3.6), (-0.6, 4.3), (-1.4, 4.0), at_s=2).until(8)
    scene.person(BLUE).enter(RIGHT, (1.4, 3.8), (0.8, 4.3), (1.5, 4.0), at_s=2.5).until(8)
    return scene
