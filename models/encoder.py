"""The GCN-Siamese network's one branch, written once for NumPy and PyTorch alike.

`xp` is either module, and the weights are a plain mapping of its arrays. Training differentiates this very code, and
the bridge runs it without PyTorch.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..core.vec import Array
from . import graph, poses
from .storage import Shapes, State, read_arrays

SHIPPED = Path(__file__).with_name("weights") / "encoder.safetensors"
_RADII, _SPANS = (2, 4), 4
_ACTIVE = 0.4
"""The mean of a rectified unit. Left in, it makes every clip look alike to the next layer, and learning is slow."""
_SUBSETS = 3 + len(_RADII) + 1
_JOINTS, _CHANNELS, _WIDTH, FEATURES = len(poses.JOINTS), 9, 24, 128
_LAYERS = {
    "graph1": (_SUBSETS * _CHANNELS, _WIDTH),
    "attend1": (_CHANNELS, 2),
    "graph2": (_SUBSETS * _WIDTH, _WIDTH),
    "attend2": (_WIDTH, 2),
    "frame": (_JOINTS * _WIDTH, FEATURES),
    "time": (4 * FEATURES, FEATURES),
    "mix": (_SPANS * FEATURES, 2 * FEATURES),
    "out": (2 * FEATURES, FEATURES),
}
# A bias for each joint tells a shared layer which joint it is at.
_BIASES: dict[str, tuple[int, ...]] = {f"{name}_bias": (_JOINTS, _WIDTH) for name in ("graph1", "graph2")}
_BIASES |= {f"{name}_bias": _LAYERS[name][1:] for name in ("frame", "time", "mix")}


def constants(frames: int) -> dict[str, Array]:
    """The weights that are not learnt, for an even number of frames."""
    spans = np.maximum(1 - np.abs(np.linspace(0, _SPANS - 1, frames // 2 - 1) - np.arange(_SPANS)[:, None]), 0)
    links = np.concatenate([graph.partitions(poses.PARENTS), graph.rings(poses.PARENTS, _RADII)])
    values = {
        "links": links.swapaxes(0, 1).reshape(-1, len(poses.JOINTS)),
        "neighbours": graph.hops(poses.PARENTS) <= 2,
        "spans": spans / spans.sum(1, keepdims=True),
    }
    return {name: value.astype(np.float32) for name, value in values.items()}


def shapes(frames: int) -> Shapes:
    return _LAYERS | _BIASES | {name: value.shape for name, value in constants(frames).items()}


def initial(random: np.random.Generator) -> State:
    weights = {name: random.normal(0, rows**-0.5, (rows, columns)) for name, (rows, columns) in _LAYERS.items()}
    weights |= {name: np.zeros(shape) for name, shape in _BIASES.items()}
    return {name: value.astype(np.float32) for name, value in weights.items()}


def _product(x: Any, weight: Any) -> Any:
    return (x.reshape(-1, x.shape[-1]) @ weight).reshape(*x.shape[:-1], -1)


def _dense(weights: Mapping[str, Any], name: str, x: Any) -> Any:
    y = _product(x, weights[name])
    y = y - y.mean(-1)[..., None]
    return (y * ((y * y).mean(-1)[..., None] + 1e-5) ** -0.5 + weights[f"{name}_bias"]).clip(0, None) - _ACTIVE


def _graph_layer(xp: Any, weights: Mapping[str, Any], number: int, x: Any) -> Any:
    """Each joint gathers from the three subsets, from two wider rings, and from the neighbours that it attends to."""
    batch, frames, joints, _ = x.shape
    interest = x.mean(1) @ weights[f"attend{number}"]
    attention = xp.exp(3 * xp.tanh(interest[:, :, None, 0] + interest[:, None, :, 1])) * weights["neighbours"]
    fixed = xp.broadcast_to(weights["links"].reshape(joints, -1, joints), (batch, joints, _SUBSETS - 1, joints))
    links = xp.concatenate([fixed, (attention / attention.sum(-1)[..., None])[:, :, None]], axis=2)
    gathered = (links.reshape(batch, 1, -1, joints) @ x).reshape(batch, frames, joints, -1)
    mixed = _product(gathered, weights[f"graph{number}"]) + (weights[f"graph{number}_bias"] - _ACTIVE)
    return mixed.clip(-_ACTIVE, None)


def embed(xp: Any, weights: Mapping[str, Any], channels: Any) -> Any:
    """`(batch, frames, JOINTS, channels)` to `(batch, features)`."""
    first = _graph_layer(xp, weights, 1, channels)
    joints = first + _graph_layer(xp, weights, 2, first)
    frames = _dense(weights, "frame", joints.reshape(*joints.shape[:2], -1))
    pairs = frames.reshape(len(frames), -1, 2 * frames.shape[-1])
    moments = _dense(weights, "time", xp.concatenate([pairs[:, :-1], pairs[:, 1:]], axis=-1))
    whole = (weights["spans"] @ moments).reshape(len(moments), -1)
    return _dense(weights, "mix", whole) @ weights["out"]


def squares(embedded: Any) -> Any:
    return (embedded * embedded).sum(-1) + 1e-9


def closeness(a: Any, b: Any, squares_of_b: Any = None) -> Any:
    """`(len(a), len(b))`, -1 to 1: the mean of the cosine and of one less the relative squared Euclidean distance."""
    own, other = squares(a)[:, None], squares(b) if squares_of_b is None else squares_of_b
    return (a @ b.T) * ((4 * own) ** -0.5 * other**-0.5 + 1 / (own + other))


def flops(weights: Mapping[str, Array], frames: int) -> int:
    """Of the dense layers for one window, which are nearly all."""
    nodes = frames * len(poses.JOINTS)
    uses = {"graph1": nodes, "graph2": nodes, "frame": frames, "time": frames // 2 - 1, "mix": 1, "out": 1}
    return 2 * sum(count * weights[name].size for name, count in uses.items())


@cache
def shipped(path: Path = SHIPPED) -> dict[str, Array]:
    return {name: value.astype(np.float32) for name, value in read_arrays(path, "encoder")[0].items()}
