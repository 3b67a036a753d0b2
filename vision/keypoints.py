"""The points that pose models give, brought onto our skeleton's names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core import skeleton as sk
from ..core.errors import EightcountError
from ..core.vec import Array
from . import WARNING

BODY = np.r_[sk.UPPER, sk.MIDDLE, sk.LOWER]
"""The twelve joints that every pose model gives, left and right in turn."""
_LIMBS = "left_shoulder right_shoulder left_elbow right_elbow left_wrist right_wrist"
_LEGS = "left_hip right_hip left_knee right_knee left_ankle right_ankle"
_COCO = f"nose - - head head {_LIMBS} {_LEGS}"
_OPENPOSE_ARMS = "nose - right_shoulder right_elbow right_wrist left_shoulder left_elbow left_wrist"
_OPENPOSE_LEGS = "right_hip right_knee right_ankle left_hip left_knee left_ankle - - head head"
_FEET = "left_toe left_toe left_heel right_toe right_toe right_heel"
# A joint that is named twice lies midway: the head between the ears, a hand or toe between two of its digits.
LAYOUTS: dict[str, Sequence[str]] = {
    "COCO-17": _COCO.split(),
    "COCO-18": f"{_OPENPOSE_ARMS} {_OPENPOSE_LEGS}".split(),
    "BODY_25": f"{_OPENPOSE_ARMS} - {_OPENPOSE_LEGS} {_FEET}".split(),
    "BODY_25B": f"{_COCO} - head_top {_FEET}".split(),
    "HALPE-26": f"{_COCO} head_top - - left_toe right_toe left_toe right_toe left_heel right_heel".split(),
    "BlazePose": (
        f"nose - - - - - - head head - - {_LIMBS} left_hand right_hand left_hand right_hand left_thumb right_thumb "
        f"{_LEGS} left_heel right_heel left_toe right_toe"
    ).split(),
}


@dataclass(frozen=True, eq=False)
class Sightings:
    """One person as one camera saw them. NaN stands for not seen."""

    times: Array
    pixels: Array
    """`(frames, JOINTS, 2)`, right and down from the picture's top left corner."""
    trust: Array
    """`(frames, JOINTS)`, 0 to 1."""
    clarity: Array | None = None
    """The same: how plainly the picture shows each joint where it was put. Only our own pose model tells."""

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, frames: slice | Array) -> Self:
        clarity = None if self.clarity is None else self.clarity[frames]
        return replace(
            self, times=self.times[frames], pixels=self.pixels[frames], trust=self.trust[frames], clarity=clarity
        )


def on_joints(values: Array, layout: str | Sequence[str]) -> Array:
    """`(..., points, n)` to `(..., JOINTS, n)`. The layout is a name in `LAYOUTS`, or a list like theirs."""
    out = np.full((*values.shape[:-2], len(sk.JOINTS), values.shape[-1]), np.nan, values.dtype)
    joints, first, last = _COLUMNS[layout] if isinstance(layout, str) else _columns(layout)
    out[..., joints, :] = (values[..., first, :] + values[..., last, :]) / 2
    return out


def _columns(names: Sequence[str]) -> Array:
    ends = [
        (names.index(name), len(names) - 1 - names[::-1].index(name)) if name in names else None for name in sk.JOINTS
    ]
    return np.array([(joint, *end) for joint, end in enumerate(ends) if end]).T


_COLUMNS = {layout: _columns(names) for layout, names in LAYOUTS.items()}


def layout_of(points: Array) -> str:
    """Of `(people, points, 2)`. Of two layouts with as many points, it is the one whose neck is between shoulders."""
    fitting = [layout for layout, names in LAYOUTS.items() if len(names) == points.shape[1]]
    if not fitting:
        known = ", ".join(f"{layout} ({len(names)})" for layout, names in LAYOUTS.items())
        raise EightcountError(f"a person has {points.shape[1]} points, which is none of {known}")
    if len(fitting) == 1:
        return fitting[0]
    astray = np.linalg.norm(points[:, [1, 17]] - (points[:, [2, 5]] + points[:, [5, 6]]) / 2, axis=-1)
    return fitting[
        int((astray[:, 1] < astray[:, 0]).sum() > (astray[:, 0] < astray[:, 1]).sum() or np.isnan(astray[:, 0]).all())
    ]


def choose_subject(places: list[float], subject: str | None) -> tuple[int, list[str]]:
    """Among people at these distances from the picture's left edge: the one asked for, or else the first; and notes."""
    order = np.argsort(places).tolist()
    numbers = [str(number + 1) for number in range(len(places))]
    if subject is not None and subject not in numbers:
        raise EightcountError(f"there is no person {subject!r}; they count from 1 on the left to {len(places)}")
    chosen = 0 if subject is None else order[numbers.index(subject)]
    note = f"followed person {order.index(chosen) + 1} of {len(places)}, from the left (--subject)"
    return chosen, [WARNING * (subject is None) + note] * (len(places) > 1)
