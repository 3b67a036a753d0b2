"""The learner's avatar, posed and coloured from single frames."""

import numpy as np

from ...core import heat, quat, wire
from ...core import skeleton as sk
from ...core.avatar.mannequin import Mannequin
from ...core.errors import EightcountError
from ...core.scoring.live import NOTHING
from ...core.vec import Array, Z, length
from ..armature import target_of
from ..avatar import paint, skin_of
from ..keys import set_pose
from ..studio import cast, scene


class Puppet:
    def __init__(self, body: Mannequin) -> None:
        armature = cast.cast_learner(body)
        self._target, self._bones = target_of(armature, {}), armature.pose.bones.keys()
        self._palette = heat.Palette(body.skin)
        self._errors: Array = NOTHING.errors
        self._shift = np.zeros(3)
        self._size, self._frames = 1.0, 0

    def show(self, frame: wire.Frame, spot: Array, leash: float) -> None:
        """The avatar travels as the learner does, but no further than so many metres from `spot`."""
        armature = scene.avatar("learner")
        skin = armature and skin_of(armature)
        if not (
            armature
            and skin
            and len(skin.data.vertices) == len(self._palette.kinds)
            and armature.pose.bones.keys() == self._bones
        ):
            raise EightcountError("Stopped: the learner's avatar is gone or changed")
        body, turn = frame.body, quat.about(Z, np.radians(frame.facing))
        if self._frames % 30 == 0 and (size := body.size()) > 0:
            self._size = size
        self._frames += 1
        astray = (quat.rotate(turn, body.positions[0, sk.PELVIS]) + self._shift - spot) * (1, 1, 0)
        if (distance := length(astray)) > leash:
            self._shift -= astray * (1 - leash / distance)
        set_pose(armature, self._target.pose(body.moved(turn, self._shift), hold_feet=False, size=self._size))
        errors = (frame.instant or NOTHING).errors
        if not np.array_equal(errors, self._errors, equal_nan=True):
            paint(skin, self._palette.colours(errors), self._palette.kinds)
            self._errors = errors
