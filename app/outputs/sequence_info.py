"""What a tracks file cannot say of its source, kept beside it in the form of MOTChallenge's seqinfo.ini."""

import configparser
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from roomtrack.drivers.frame import Size
from roomtrack.errors import RoomtrackError

SLOWEST_HZ, FASTEST_HZ = 0.001, 10_000
MAX_CHARACTERS = 10_000


class SequenceInfo(BaseModel):
    width: Annotated[int, Field(alias="imwidth", gt=0, le=10**6)]
    height: Annotated[int, Field(alias="imheight", gt=0, le=10**6)]
    rate_hz: Annotated[float, Field(alias="framerate", ge=SLOWEST_HZ, le=FASTEST_HZ)]
    frames: Annotated[int, Field(alias="seqlength", ge=0, le=10**9)] = 0


def info_text(size: Size, rate_hz: float, frames: int) -> bytes:
    return f"[Sequence]\nimWidth={size[0]}\nimHeight={size[1]}\nframeRate={rate_hz:.6g}\nseqLength={frames}\n".encode()


def info_path(tracks: Path) -> Path:
    return tracks.with_name(f"{tracks.name}.ini")


def read_info(tracks: Path) -> SequenceInfo | None:
    path, parser = info_path(tracks), configparser.ConfigParser(interpolation=None)
    if not path.is_file():
        return None
    try:
        with path.open(encoding="utf-8-sig") as file:
            parser.read_string(file.read(MAX_CHARACTERS))
        return SequenceInfo.model_validate(dict(parser["Sequence"]))
    except (configparser.Error, KeyError, UnicodeDecodeError, ValidationError) as error:
        raise RoomtrackError(
            f"{path} needs [Sequence] with imWidth, imHeight and frameRate: mend it, or delete it"
        ) from error
