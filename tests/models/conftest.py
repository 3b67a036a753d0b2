from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
import torch

from eightcount.core import simulate
from eightcount.core.formats import write_motion
from eightcount.models.clips import Clip
from eightcount.models.model import Model
from eightcount.models.recogniser import Run
from support import dance

torch.set_num_threads(1)
PASSAGES = {"step touch": (1, 3), "plié": (6, 8), "reach": (11.5, 13.5), "arabesque": (15, 17)}


def learner(motion, random):
    motion = simulate.retimed(motion, partial(np.multiply, speed := random.uniform(0.8, 1.2)), motion.duration / speed)
    motion = simulate.in_room(simulate.with_body(motion, simulate.random_body(random)), random.uniform(-180, 180))
    return simulate.with_noise(motion, random, 0.01)


@pytest.fixture(scope="session")
def takes():
    """Four moves, by each of five simulated people."""
    random = np.random.default_rng(0)
    return [(label, str(n), learner(dance(*times), random)) for label, times in PASSAGES.items() for n in range(5)]


@pytest.fixture(scope="session")
def clips(takes):
    """To teach, and to test. Each has the worn sensor that an accelerometer on the left wrist would be."""
    found = [Clip.of(motion, label, person) for label, person, motion in takes]
    found = [replace(clip, sensor=np.diff(clip.points[::4, 7, 2:], 2, axis=0)) for clip in found]
    return [clip for clip in found if clip.person < "3"], [clip for clip in found if clip.person >= "3"]


@pytest.fixture(scope="session")
def school(takes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("school")
    for label, person, motion in takes:
        write_motion(motion, folder / label / person / "take.csv")
    return folder


@pytest.fixture(scope="session")
def trained(clips):
    """Each architecture, briefly and once."""

    @cache
    def model(name):
        options = {"width": 8, "depths": (1, 1)} if name in ("ghost-gcn", "st-gcn") else {}
        return Model.trained(clips[0], name, Run(steps=3 if name == "ensemble" else 30, device="cpu", options=options))

    return model
