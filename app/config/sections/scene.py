from typing import Annotated

from pydantic import Field

from roomtrack.config.section import Section, setting

Fraction = Annotated[float, Field(ge=0, le=1)]
PicturePoint = tuple[Fraction, Fraction]
Polygon = Annotated[tuple[PicturePoint, ...], Field(min_length=3, max_length=200)]


class SceneSettings(Section):
    """Places in the picture. Points are [x, y], as fractions of its width and height from the top left."""

    ignore: tuple[Polygon, ...] = setting(
        (), "Polygons where nobody new is found, such as screens and mirrors. People may still pass.", max_length=100
    )
    doors: tuple[Polygon, ...] = setting(
        (), "Polygons where people can leave, besides the border and where others have entered.", max_length=100
    )
