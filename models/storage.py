"""Arrays on disk, as safetensors, with a line of JSON that says what they are. Nothing in them is ever run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ..core.errors import EightcountError, naming
from ..core.files import check_readable, replacing
from ..core.vec import Array

VERSION = 1


def write_arrays(path: Path, kind: str, arrays: Mapping[str, Array], details: Mapping[str, Any]) -> None:
    header = json.dumps({"kind": kind, "version": VERSION, **details})
    with replacing(path) as draft:
        draft.write_bytes(
            save({name: np.array(value, order="C") for name, value in arrays.items()}, {"eightcount": header})
        )


def read_arrays(path: Path, kind: str) -> tuple[dict[str, Array], dict[str, Any]]:
    check_readable(path)
    with naming(path):
        try:
            with safe_open(path, "np") as file:
                details = json.loads(file.metadata()["eightcount"])
                if details["version"] > VERSION:
                    raise EightcountError(f"the {kind} was saved by a newer Eightcount; update to open it")
                if details["kind"] != kind:
                    raise EightcountError(f"this is an Eightcount {details['kind']}, where a {kind} is expected")
                return {name: file.get_tensor(name) for name in file.keys()}, details  # noqa: SIM118
        except (SafetensorError, LookupError, TypeError, ValueError) as error:
            raise EightcountError(f"this is not an Eightcount {kind}, or it is damaged") from error
