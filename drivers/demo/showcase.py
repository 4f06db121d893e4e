"""The scene that `roomtrack demo` plays."""

from roomtrack.drivers.demo.layout import DOOR, LEFT, RIGHT, SOFA_SEAT
from roomtrack.drivers.demo.outfits import BLUE, RED, YELLOW
from roomtrack.drivers.demo.props import CHAIR, Prop
from roomtrack.drivers.demo.scene import Scene
from roomtrack.drivers.frame import Size


def tour(seed: int = 0, size: Size = (576, 432)) -> Scene:
    """Three people cross, one sits still while the light changes, one moves a chair, and one leaves and returns."""
    scene = Scene(seed, size, duration_s=45)
    sitter, mover, returner = (scene.person(outfit, speed_m_s=1.15) for outfit in (RED, BLUE, YELLOW))
    chair = scene.add(Prop(CHAIR, (2.3, 4.6), heading=3.6))

    sitter.enter(LEFT, (-1.5, 3.5), (1.3, 3.5), at_s=1).wait(0.6).walk((0.6, 4.2), (-0.5, 4.4)).sit(SOFA_SEAT)
    sitter.until(36).stand().leave(LEFT)

    mover.enter(DOOR, (0.3, 5.2), (-0.4, 4.3), (-1.6, 4.1), at_s=1.2).wait(0.8).walk((-1.2, 3.2), (0.2, 3.2))
    mover.until(13).walk((1.75, 4.45)).face((2.3, 4.6))
    lifted_s = mover.clock_s
    mover.reach().walk((0.8, 4.4), (0.45, 5.0), (0.2, 5.8), (-0.3, 6.25))
    chair.carry(mover, lifted_s)
    mover.relax().wait(0.5).walk((0.6, 6.1), (2.4, 6.1)).until(29.5)
    mover.walk((0.7, 6.1), (0.5, 4.6), (-0.3, 4.2)).face(SOFA_SEAT.hips).until(36.5).leave(DOOR, via=[(0.3, 5.0)])

    returner.enter(RIGHT, (1.8, 3.9), (-0.3, 3.9), at_s=9.5).wait(0.3).leave(LEFT)
    returner.enter(LEFT, (-1.5, 3.4), (0.9, 3.3), at_s=27).until(36).leave(RIGHT)

    scene.change(at_s=23, over_s=0.3, light=0.6, lamp=0.35)
    scene.change(at_s=26.5, over_s=0.3, light=1.0, lamp=0.0)
    return scene
