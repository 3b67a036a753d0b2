import warnings
from functools import cache

import c3d
import numpy as np
import pytest
from numpy.testing import assert_allclose

from eightcount.core import quat, vec
from eightcount.core import skeleton as sk
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_motion
from support import ARMS, LEGS, dance, limb_errors, recorded, recording

MOTION = dance(3, 11, 60)
# A simulated Plug-in Gait set: each marker's segment, and its place from that joint in the T-pose, for the left.
SIDED = {
    "ASI": ("pelvis", (0.12, -0.07, 0.02)), "PSI": ("pelvis", (0.05, 0.10, 0.05)),
    "THI": ("hip", (0.09, 0, -0.25)), "KNE": ("hip", (0.055, 0, -0.415)), "TIB": ("knee", (0.07, 0, -0.25)),
    "ANK": ("knee", (0.042, 0, -0.42)), "HEE": ("ankle", (0, 0.06, -0.035)), "TOE": ("ankle", (0, -0.13, -0.035)),
    "SHO": ("clavicle", (0.14, 0.012, 0.035)), "UPA": ("shoulder", (0.15, 0, 0.06)),
    "ELB": ("shoulder", (0.285, 0, 0.035)), "WRA": ("wrist", (0, -0.035, 0.02)), "WRB": ("wrist", (0, 0.035, 0.02)),
    "FIN": ("wrist", (0.09, 0, 0.01)), "FHD": ("head", (0.06, -0.09, 0.09)), "BHD": ("head", (0.06, 0.06, 0.09)),
}  # fmt: skip
CENTRAL = {"C7": (0, 0.07, 0.24), "CLAV": (0, -0.06, 0.19), "T10": (0, 0.11, 0.02), "STRN": (0, -0.11, -0.02)}
OTHER_SETS = {
    "CMU": {"ASI": "{}FWT", "PSI": "{}BWT", "TIB": "{}SHN"},
    "Helen Hayes": {"ASI": "{}.ASIS", "PSI": "{}.PSIS", "KNE": "{}.Knee", "ANK": "{}.Ankle", "HEE": "{}.Heel"},
    "ISB": {"ASI": "{}_IAS", "PSI": "{}_IPS", "KNE": "{}_FLE", "ANK": "{}_FAL", "HEE": "{}_FCC", "ELB": "{}_HLE"},
    "OptiTrack": {"ASI": "Waist{}Front", "PSI": "Waist{}Back", "KNE": "{}KneeOut", "ANK": "{}AnkleOut"},
}


@cache
def _markers():
    def place(joint, offset):
        return MOTION.joint(joint) + quat.rotate(MOTION.rotations[:, sk.INDEX[joint]], np.array(offset))

    out = {name: place("chest", offset) for name, offset in CENTRAL.items()}
    for name, (part, offset) in SIDED.items():
        for side, flip in (("left", 1), ("right", sk.MIRROR)):
            out[side[0].upper() + name] = place(part if part in sk.INDEX else f"{side}_{part}", np.array(offset) * flip)
    return out


def markers():
    return {name: track.copy() for name, track in _markers().items()}


@pytest.fixture
def read(tmp_path):
    def read(points, resave=str, **options):
        lines = ["PathFileType\t4\t(X/Y/Z)\ttake.trc", "DataRate\tNumFrames\tUnits", f"60\t{len(MOTION)}\tmm"]
        lines += ["Frame#\tTime\t" + "\t\t\t".join(points), "\t\tX1\tY1\tZ1"]
        for n, row in enumerate(1000 * np.hstack(list(points.values()))):
            lines.append("\t".join([str(n + 1), f"{n / 60:.3f}", *(f"{x:.3f}" for x in row)]).replace("nan", ""))
        (tmp_path / "take.trc").write_text(resave("\n".join(lines) + "\n"), "utf-8", newline="")
        return read_motion(tmp_path / "take.trc", Options(**options))

    return read


def test_joint_centres_and_twists_come_back_from_simulated_markers(read):
    motion = read(markers())
    assert limb_errors(motion.positions, MOTION.positions).mean() < 2
    assert np.degrees(quat.angle(quat.relative(motion.rotations, MOTION.rotations)))[:, sk.UPPER].mean() < 6
    assert sk.bone_lengths(motion.positions)[:, np.r_[ARMS, LEGS]].std(0).max() < 1e-6


@pytest.mark.parametrize("prefix", ["", "Anna:", "Skeleton 01_"])
@pytest.mark.parametrize("family", OTHER_SETS)
def test_the_usual_sets_are_known_under_any_prefix(read, family, prefix):
    renamed = {
        prefix + OTHER_SETS[family].get(name[1:], name).format(name[0]): track for name, track in markers().items()
    }
    assert_allclose(read(renamed).positions, read(markers()).positions, atol=1e-6)


@pytest.mark.parametrize(
    "resave",
    [
        str.lower,
        lambda text: "Take 3\n\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace("\t", ";").replace(".", ","),
    ],
)
def test_a_trc_reads_the_same_however_it_was_saved(read, resave):
    assert_allclose(read(markers(), resave).positions, read(markers()).positions, atol=1e-6)


def test_angles_forces_and_solved_points_are_ignored(read):
    junk = np.random.default_rng(0).normal(0, 5, (len(MOTION), 3))
    extras = dict.fromkeys(["LKneeAngles", "LAnkleForce", "RHipMoment", "LFEO", "LHJC", "CentreOfMass"], junk)
    assert_allclose(read(extras | markers()).positions, read(markers()).positions, atol=1e-6)


@pytest.mark.parametrize("blank", [np.nan, 0.0])
def test_a_long_gap_is_filled_from_rigid_neighbours(read, blank):
    points = markers()
    points["LASI"][100:300] = points["C7"][200:400] = blank
    motion = read(points)
    assert_allclose(motion.positions, read(markers()).positions, atol=0.01)
    assert "400 marker positions filled in" in motion.notes


def test_a_limb_with_nothing_to_fill_it_from_is_not_seen(read):
    points = markers()
    for name in ("LELB", "LUPA", "LWRA", "LWRB", "LFIN"):
        points[name][100:200] = np.nan
    assert np.flatnonzero(read(points).confidence[:, sk.WRISTS[0]] == 0).tolist() == list(range(100, 200))


def test_of_two_subjects_the_better_seen_is_taken_unless_one_is_named(read):
    anna = {f"Anna:{name}": track for name, track in markers().items()}
    ben = {f"Ben:{name}": 0.8 * track + vec.X for name, track in markers().items() if name != "LFIN"}
    assert "subject Anna of Anna, Ben" in read(ben | anna).notes
    assert read(ben | anna, subject="ben").size() == pytest.approx(0.8 * read(ben | anna).size(), rel=0.01)
    with pytest.raises(EightcountError, match="the subjects are Anna, Ben"):
        read(ben | anna, subject="Cleo")


def test_a_lower_body_set_gives_a_lower_body(read):
    legs = {name: track for name, track in markers().items() if name[1:] in list(SIDED)[:8]}
    motion = read(legs)
    assert limb_errors(motion.positions, MOTION.positions, LEGS).mean() < 2
    assert np.isnan(motion.positions[:, [sk.HEAD, *sk.SHOULDERS, *ARMS]]).all()


def test_unknown_labels_are_listed_and_can_be_named(read):
    points = {{"LKNE": "M17", "RANK": "M4"}.get(name, name): track for name, track in markers().items()}
    with pytest.raises(EightcountError, match=r"missing: LKNE, RANK\..*not recognised: M17, M4"):
        read(points)
    assert_allclose(read(points, names={"LKNE": "M17", "RANK": "M4"}).positions, read(markers()).positions, atol=1e-6)


@pytest.mark.parametrize("without", [None, b"UNITS", b"RATE"])
def test_a_c3d_is_life_size_and_of_the_right_speed_without_its_units_or_rate(tmp_path, without):
    writer, points = c3d.Writer(point_rate=60, point_units="mm"), np.stack(list(markers().values()), 1)
    writer.set_point_labels(list(markers()))
    writer.add_frames([(np.c_[1000 * frame, np.zeros((len(frame), 2))], np.zeros((0, 0))) for frame in points])
    with (tmp_path / "take.c3d").open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    if without:
        whole = (tmp_path / "take.c3d").read_bytes()
        assert without in whole
        (tmp_path / "take.c3d").write_bytes(whole.replace(without, b"Q" * len(without)))
    motion = read_motion(tmp_path / "take.c3d")
    assert motion.duration == pytest.approx(MOTION.duration)
    assert motion.size() == pytest.approx(MOTION.size(), rel=0.05)


def test_real_markers_agree_with_their_labs_own_solve():
    assert limb_errors(recorded("cmu/05_13.c3d").positions, recorded("cmu/05_13.bvh").positions).mean() < 6
    assert any(note.startswith("41 markers") for note in recorded("cmu/05_13.c3d").notes)


@pytest.mark.parametrize("encoding", ["pr", "sr", "vi"])
def test_every_c3d_encoding_reads_alike(encoding):
    motion = read_motion(recording(f"markers/Eb015{encoding}.c3d"))
    assert_allclose(motion.positions, recorded("markers/Eb015pi.c3d").positions, atol=1e-3)
