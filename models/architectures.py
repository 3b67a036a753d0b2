"""The recognisers by name. Each is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..core.errors import EightcountError, missing_extra

if TYPE_CHECKING:
    from .recogniser import Recogniser

ARCHITECTURES = {
    "kernel": "kernel.KernelRidge",
    "ensemble": "ensemble.Ensemble",
    "gcn-siamese": "siamese.GcnSiamese",
    "ann-hmm-gnn": "ann_hmm_gnn.AnnHmmGnn",
    "cnn-lstm": "cnn_lstm.CnnLstm",
    "ghost-gcn": "ghost.GhostGcn",
    "fusion": "fusion.Fusion",
    "one-shot": "one_shot.OneShot",
    "st-gcn": "ghost.StGcn",
    "lstm": "cnn_lstm.Lstm",
    "svm": "classical.Svm",
    "forest": "classical.Forest",
    "dtw": "nearest.NearestDtw",
}
DEFAULT, DEFAULT_FOR_MANY = "kernel", "ghost-gcn"
MANY_CLIPS = 2000
"""Beyond this, comparing every clip with every other takes longer than training a network."""


def canonical(name: str) -> str:
    """Accepts any letter case and punctuation, and a part of a name that only one has, such as "ghost"."""
    word = "".join(filter(str.isalnum, name.lower()))
    exact = [known for known in ARCHITECTURES if word == known.replace("-", "")]
    found = exact or [known for known in ARCHITECTURES if word in known.split("-")]
    if len(found) != 1:
        raise EightcountError(f"the architecture {name[:40]!r} is not one of {', '.join(ARCHITECTURES)}")
    return found[0]


def architecture(name: str) -> "type[Recogniser]":
    module, kind = ARCHITECTURES[canonical(name)].split(".")
    try:
        return getattr(import_module(f".{module}", __package__), kind)
    except ImportError as error:
        raise missing_extra(f"{canonical(name)} needs the models extra", "models", error) from error
