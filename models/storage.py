"""Arrays on disk, as safetensors, with a line of JSON that says what they are. Nothing in them is ever run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..core.errors import EightcountError, naming
from ..core.files import MAX_FILE_BYTES, check_readable, replacing
from ..core.vec import Array

VERSION = 1
_KINDS = ("model", "encoder", "checkpoint")
_MOST_HEADER_BYTES = 4 << 20

State = dict[str, Array]
"""Arrays by name, such as all that a recogniser has learnt."""
Shapes = Mapping[str, tuple[int | str, ...]]
"""A word in a shape stands for any size, the same wherever it appears."""


def write_arrays(path: Path, kind: str, arrays: State, details: Mapping[str, Any]) -> None:
    header = json.dumps({"kind": kind, "version": VERSION, **details})
    content = save({name: np.array(value, order="C") for name, value in arrays.items()}, {"eightcount": header})
    with replacing(path) as draft:
        if len(content) > MAX_FILE_BYTES or int.from_bytes(content[:8], "little") > _MOST_HEADER_BYTES:
            raise EightcountError(f"the {kind} would be too large to open again")
        draft.write_bytes(content)


def read_arrays(path: Path, kind: str) -> tuple[State, dict[str, Any]]:
    """Every array holds numbers, all of them finite."""
    check_readable(path)
    with naming(path), path.open("rb") as start:
        try:
            if int.from_bytes(start.read(8), "little") > _MOST_HEADER_BYTES:
                raise ValueError("the header is too long")
            with safe_open(path, "np") as file:
                details = json.loads(file.metadata()["eightcount"])
                if details["version"] > VERSION:
                    raise EightcountError(f"the {kind} was saved by a newer Eightcount; update to open it")
                if (found := _KINDS[_KINDS.index(details["kind"])]) != kind:
                    raise EightcountError(f"this is an Eightcount {found}, not the {kind} that is expected")
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if not all(each.size and each.dtype.kind in "fi" and np.isfinite(each).all() for each in arrays.values()):
                raise ValueError("an array is empty, or not of numbers")
        except (SafetensorError, LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise EightcountError(f"this is not an Eightcount {kind}, or it is damaged") from error
    return arrays, details


def sizes_in(state: State, shapes: Shapes, **known: int) -> dict[str, int]:
    """What each word in the shapes stands for. A ValueError or KeyError if an array does not fit, or is missing."""
    for name, shape in shapes.items():
        for size, wanted in zip(state[name].shape, shape, strict=True):
            if size != (known.setdefault(wanted, size) if isinstance(wanted, str) else wanted):
                raise ValueError(f"{name} is {state[name].shape}, where {shape} is expected")
    return known


def prefixed(prefix: str, named: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{name}": value for name, value in named.items()}


def part(prefix: str, state: State) -> State:
    return {name.removeprefix(f"{prefix}."): value for name, value in state.items() if name.startswith(f"{prefix}.")}


def size_of(state: State) -> int:
    return sum(value.size for value in state.values())
