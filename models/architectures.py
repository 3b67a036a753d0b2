"""The recognisers by name. Each is imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..core.errors import EightcountError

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
    "dtw": "classical.NearestDtw",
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
        raise EightcountError(f"the architecture {name!r} is not one of {', '.join(ARCHITECTURES)}")
    return found[0]


def architecture(name: str) -> "type[Recogniser]":
    module, kind = ARCHITECTURES[canonical(name)].split(".")
    try:
        return getattr(import_module(f".{module}", __package__), kind)
    except ModuleNotFoundError as error:
        raise missing_extra(error) from error


def missing_extra(error: ModuleNotFoundError) -> EightcountError:
    return EightcountError(
        f"this needs the models extra ({error}): in the project's folder run "
        '"python run.py setup", or "pip install \'.[models]\'"'
    )
