"""The feedback video, and the stage as a Blender scene."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from ...core.assessment import Assessment
from ...core.avatar.skin import Skin
from ...core.errors import EightcountError
from ...core.files import check_name
from ...core.media.encoder import encoding
from ...core.stage import Stage, set_stage
from ...core.steps import Steps
from .. import costume, files
from .pictures import Projector

LINES = (720, 1080, 1440, 2160)


@dataclass(frozen=True)
class Style:
    lines: int = 720
    """Pixels along the shorter side."""
    portrait: bool = False
    ghost: bool = False
    as_danced: bool = False
    arrows: bool = False
    ending: bool = True
    eevee: bool = False
    """Slow, but with an avatar's own textures."""

    def __post_init__(self) -> None:
        if self.lines not in LINES:
            raise EightcountError(f"the size must be one of {', '.join(map(str, LINES))}")

    @property
    def size(self) -> tuple[int, int]:
        long = self.lines * 16 // 9
        return (self.lines, long) if self.portrait else (long, self.lines)


def stage_of(assessment: Assessment, style: Style) -> Stage:
    """On the routine's avatar, if it has one."""
    return set_stage(assessment, style.ghost, style.as_danced, _skin(assessment.routine.avatar))


def rendering(stage: Stage, path: Path, style: Style) -> Steps[None]:
    """Write an MP4, which takes the place of `path` only once it is whole."""
    check_name(path, (".mp4",))
    routine = stage.assessment.routine
    music = routine.music, stage.speed, routine.music_start, len(stage) / stage.rate
    with (
        encoding(path, style.size, stage.rate, *music) as add,
        contextlib.closing(Projector(stage, style)) as projector,
    ):
        for number in range(len(projector)):
            add(projector.picture(number))
            yield number / len(projector)


def _skin(avatar: bytes) -> Skin | None:
    if not avatar:
        return None
    with files.borrowed():
        return costume.read_skin(costume.unpack(avatar))
