"""The learner's avatar, posed and coloured from single frames."""

import numpy as np

from ...core import heat, quat, wire
from ...core import skeleton as sk
from ...core.avatar.mannequin import Mannequin
from ...core.errors import EightcountError
from ...core.scoring.live import NOTHING
from ...core.vec import Array, Z
from ..armature import target_of
from ..avatar import paint, skin_of
from ..keys import set_pose
from . import studio


class Puppet:
    def __init__(self, body: Mannequin) -> None:
        armature = studio.add_learner(body)
        self._target, self._bones = target_of(armature, {}), armature.pose.bones.keys()
        # Most vertices are coloured just as many others are, so each kind is worked out once.
        kinds, self._kind = np.unique(
            np.rint(32 * np.c_[heat.heat_weights(body), body.ink]), axis=0, return_inverse=True
        )
        self._weights = (kinds[:, :-1] / kinds[:, :-1].sum(1, keepdims=True)).astype(np.float32)
        self._ink = kinds[:, -1] / 32
        self._errors: Array = NOTHING.errors
        self._spot: Array | None = None
        self._size, self._frames = 1.0, 0

    def show(self, frame: wire.Frame, on_the_spot: bool) -> None:
        """Until the dancing starts the avatar stays `on_the_spot`; from then on it travels as the learner does."""
        armature = studio.avatar("learner")
        skin = armature and skin_of(armature)
        if not (
            armature
            and skin
            and len(skin.data.vertices) == len(self._kind)
            and armature.pose.bones.keys() == self._bones
        ):
            raise EightcountError("Stopped: the learner's avatar is gone or changed")
        body = frame.body
        if (on_the_spot or self._spot is None) and np.isfinite(body.positions[0, sk.PELVIS, 0]):
            self._spot = body.positions[0, sk.PELVIS] * (1, 1, 0)
        if self._frames % 30 == 0 and (size := body.size()) > 0:
            self._size = size
        self._frames += 1
        turn = quat.about(Z, np.radians(frame.facing))
        body = body.moved(turn, 0.0 if self._spot is None else -quat.rotate(turn, self._spot))
        set_pose(armature, self._target.pose(body, hold_feet=False, size=self._size))
        errors = (frame.instant or NOTHING).errors
        if not np.array_equal(errors, self._errors, equal_nan=True):
            paint(skin, heat.inked(heat.skin_colours(self._weights, errors), self._ink), self._kind.ravel())
            self._errors = errors
