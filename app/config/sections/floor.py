from typing import Annotated, Self

from pydantic import Field, model_validator

from roomtrack.config.section import Section, setting
from roomtrack.config.sections.scene import PicturePoint
from roomtrack.geometry.floor import Floor

Metres = Annotated[float, Field(ge=0.05, le=1000)]


class FloorSettings(Section):
    """Gives positions in metres, and tells people from pets. Set all five or none; `roomtrack calibrate` draws them."""

    corners: tuple[PicturePoint, PicturePoint, PicturePoint, PicturePoint] | None = setting(
        None, "The four corners of a rectangle on the floor, in order around it, as [x, y] fractions of the picture."
    )
    sides_m: tuple[Metres, Metres] | None = setting(
        None, "Metres from the first corner to the second, and from the second to the third."
    )
    foot: PicturePoint | None = setting(None, "Where something upright, such as a person or a door, meets the floor.")
    head: PicturePoint | None = setting(None, "The top of that thing.")
    height_m: Metres | None = setting(None, "Its height in metres.")

    def fit(self) -> Floor | None:
        """The camera model, or None if the floor is not calibrated. It takes a millisecond, so keep it."""
        if self.corners and self.sides_m and self.foot and self.head and self.height_m:
            return Floor(self.corners, self.sides_m, self.foot, self.head, self.height_m)
        return None

    @model_validator(mode="after")
    def _describes_a_camera(self) -> Self:
        absent = [key for key, value in self if value is None]
        if self.fit() is None and len(absent) < len(type(self).model_fields):
            raise ValueError(f"a floor calibration also needs {', '.join(absent)}")
        return self
