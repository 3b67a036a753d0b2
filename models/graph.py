"""The skeleton as a graph. A skeleton is given as each joint's parent, the root being its own."""

import numpy as np

from ..core.vec import Array

NTU_PARENTS = np.array([1, 20, 20, 2, 20, 4, 5, 6, 20, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18, 20, 22, 7, 24, 11])


def hops(parents: Array) -> Array:
    """`(joints, joints)` bones between each two."""
    same = np.eye(len(parents))
    steps = np.where(same, 0, np.where(same[parents] + same[parents].T, 1, np.inf))
    for via in range(len(parents)):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    return steps


def normalised(links: Array) -> Array:
    """D^-1/2 A D^-1/2."""
    scale = (links.sum(1) + 1e-3) ** -0.5
    return (scale[:, None] * links * scale).astype(np.float32)


def partitions(parents: Array) -> Array:
    """`(3, joints, joints)`: the joint itself, its neighbour towards the body's centre, and those away from it."""
    steps = hops(parents)
    depth = steps[np.argmax(parents == np.arange(len(parents)))]
    outward = np.sign(depth - depth[:, None])
    return np.stack([normalised(steps <= 1) * (outward == way) for way in (0, -1, 1)])


def rings(parents: Array, radii: tuple[int, ...]) -> Array:
    """`(radii, joints, joints)`: the joints at each of these distances."""
    return np.stack([normalised(hops(parents) == radius) for radius in radii])
