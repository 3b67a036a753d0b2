"""Two-bone inverse kinematics."""

import numpy as np

from .vec import Array, length, reject, unit


def upper_bone(upper: Array | float, lower: Array | float, span: Array, towards: Array) -> Array:
    """The first of two bones of these lengths that together cover `span`, the joint bending `towards`."""
    reach, axis = length(span), unit(span)
    along = (upper**2 - lower**2 + reach**2) / (2 * reach)
    out = np.sqrt(np.maximum(upper**2 - along**2, 0))
    return along[..., None] * axis + out[..., None] * unit(reject(towards, axis))
