"""Every real recording, with no options."""

import shutil

import numpy as np
import pytest

from eightcount.core import series, vec
from eightcount.core import skeleton as sk
from eightcount.core.conventions import Options, forwards
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_motion
from support import limb_errors, recorded, recording, recordings

REFUSED = {
    "markers/Dance.c3d": "markers are missing: LASI",
    "markers/vicon_pig.csv": "no time column",
    "kinect/azure_orientations.csv": "orientations only",
}
FILES = recordings("cmu/*.bvh", "cmu/*.amc", "*/*.c3d", "bvh/*.bvh", "markers/*.trc", "markers/*.csv", "kinect/*.csv")


@pytest.mark.parametrize("name", FILES)
def test_it_is_upright_life_size_and_on_its_own_sides_or_the_cause_is_named(name):
    if name in REFUSED:
        with pytest.raises(EightcountError, match=REFUSED[name]):
            read_motion(recording(name))
        return
    motion = read_motion(recording(name))
    p = motion.positions
    assert 0.7 < motion.size() < 1.25
    assert (0.7 < np.nanquantile(p[:, sk.PELVIS, 2], 0.95) < 1.6) != name.endswith("rolling.c3d")
    assert abs(np.nanquantile(np.fmin.reduce(p[..., 2], 1), 0.05)) < 0.1
    # With left and right exchanged, the knees would bend backward.
    thighs, shins = p[:, sk.KNEES] - p[:, sk.HIPS], p[:, sk.ANKLES] - p[:, sk.KNEES]
    hinges = vec.cross(vec.unit(thighs), vec.unit(shins))
    assert np.nanmean(vec.dot(hinges, vec.unit(sk.across(p, sk.HIPS))[:, None])) > -0.02
    assert series.average(forwards(p))[1] <= 0


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("cmu/05_18.bvh", 1828 / 120),
        ("cmu/05_13.amc", 1094 / 120),
        ("cmu/05_13.c3d", 1094 / 120),
        ("markers/Eb015pi.c3d", 449 / 50),
    ],
)
def test_it_lasts_as_long_as_it_was_danced(name, seconds):
    assert recorded(name).duration == pytest.approx(seconds, abs=0.01)


def test_one_trial_reads_alike_from_bvh_and_amc():
    assert limb_errors(recorded("cmu/05_13.bvh").positions, recorded("cmu/05_13.amc").positions).max() < 0.5


def test_an_amc_without_its_skeleton_says_where_to_put_it(tmp_path):
    shutil.copy(recording("cmu/05_13.amc"), tmp_path)
    with pytest.raises(EightcountError, match=r"beside this file as 05_13\.asf"):
        read_motion(tmp_path / "05_13.amc")


def test_a_table_of_markers_reads_once_it_has_a_rate():
    assert read_motion(recording("markers/vicon_pig.csv"), Options(rate=100)).size() == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("name", ["cmu/05_13.c3d", "cmu/05_13.amc", "markers/Gait.trc", "kinect/Ges01_wavehand.csv"])
@pytest.mark.parametrize("share", [0.0007, 0.02, 0.6])
def test_a_cut_off_copy_is_refused(tmp_path, name, share):
    whole = recording(name).read_bytes()
    shutil.copy(recording("cmu/05.asf"), tmp_path)
    path = tmp_path / recording(name).name
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(EightcountError, match=path.name):
        read_motion(path)
