"""Legs from rigid clusters alone, with no marker on any bony landmark."""

import numpy as np

from .. import quat, series
from .. import skeleton as sk
from ..vec import Array, cross, dot, reject, unit
from .centres import shared_point
from .gaps import frame_of

PELVIS = ("PV1", "PV2", "PV3")
_LEG = (("THI", "TH2", "TH3"), ("TIB", "SK2", "SK3"), ("FT1", "FT2", "FT3"))
NEEDED = (*PELVIS, *(side + name for side in "LR" for cluster in _LEG for name in cluster))


def cluster_joints(markers: dict[str, Array]) -> Array:
    """`(frames, JOINTS, 3)`."""

    def cluster(names: list[str], fourth: str) -> tuple[Array, Array]:
        points = [markers[name] for name in names]
        return np.mean([*points, markers[fourth]] if fourth in markers else points, 0), frame_of(*points)

    pelvis = cluster(list(PELVIS), "PV4")
    out = np.full((len(pelvis[0]), len(sk.JOINTS), 3), np.nan)
    legs = [
        [cluster([side + name for name in names], side + fourth) for names, fourth in zip(_LEG, ("TH4", "SK4", ""))]
        for side in "LR"
    ]
    for i, (side, (thigh, shin, foot)) in enumerate(zip("LR", legs)):
        outward = (thigh[0] - legs[1 - i][0][0]) / 4
        hip = shared_point(pelvis, thigh, 0.8 * pelvis[0] + 0.2 * thigh[0] + 0.6 * outward)
        knee = shared_point(thigh, shin, (thigh[0] + shin[0]) / 2)
        ankle = shared_point(shin, foot, 0.85 * foot[0] + 0.15 * shin[0])
        # A hinge does not show where along its axis the joint is, so the knee is put in line with its leg.
        left = quat.rotate(thigh[1], unit(series.average(quat.unrotate(thigh[1], outward * (1 - 2 * i)))))
        left = unit(reject(left, unit(ankle - hip)))
        knee -= series.median(dot(knee - hip, left)) * left
        ahead = quat.rotate(foot[1], unit(series.average(quat.unrotate(foot[1], cross(left, knee - ankle)))))
        toe = max(
            (markers[side + name] for name in _LEG[2]), key=lambda point: series.median(dot(point - ankle, ahead), 0.0)
        )
        # Nor need any of the foot's markers be on its midline.
        toe = toe - series.median(dot(toe - ankle, left), 0.0) * unit(reject(left, ahead))
        out[:, [sk.HIPS[i], sk.KNEES[i], sk.ANKLES[i], sk.TOES[i]]] = np.stack([hip, knee, ankle, toe], 1)
    return out
