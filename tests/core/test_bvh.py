import re
from itertools import cycle, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eightcount.core import quat, vec
from eightcount.core import skeleton as sk
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_motion, write_motion
from support import dance, limb_errors, recorded

MOTION = dance(4, 6)
ORDERS = ["".join(order) for order in permutations("XYZ")]
BODY = slice(len(sk.SEGMENTS))


def bvh(orders=("ZXY",), six=(), heap=False, root=False, unit=1.0, turn=quat.IDENTITY, rest_frame=False):
    """The motion as another producer would write it. `root` adds a bone that travels, and one of no length."""
    motion = MOTION.moved(turn, scale=1 / unit)
    # In a heap every bone lies along X at rest.
    offsets = quat.unrotate(motion.rotations[0, sk.PARENTS], motion.positions[0] - motion.positions[0, sk.PARENTS])
    axes = np.tile(quat.inverse(turn), (len(sk.SEGMENTS), 1))
    for joint in range(len(sk.SEGMENTS)) if heap else ():
        children = np.flatnonzero(sk.PARENTS[BODY] == joint)
        axes[joint] = quat.between(vec.X, offsets[children[0]] if len(children) else vec.Z)
    turns, order, lines, columns = quat.multiply(motion.rotations, axes), cycle(orders), [], []

    def add(name, offset, place, local):
        spin = next(order)
        moves = ["Xposition", "Yposition", "Zposition"] * (place is not None)
        lines.extend([f"{'JOINT' if lines else 'ROOT'} {name}", "{", "OFFSET {:f} {:f} {:f}".format(*offset)])
        lines.append(" ".join([f"CHANNELS {len(moves) + 3}", *moves, *(f"{axis}rotation" for axis in spin)]))
        columns.extend([] if place is None else [np.broadcast_to(place, (len(motion), 3))])
        columns.append(np.broadcast_to(np.degrees(quat.to_euler(local, spin.lower())), (len(motion), 3)))

    def branch(joint, offset, place, above):
        name = sk.SEGMENTS[joint].replace("shoulder", "upperarm").replace("hip", "thigh")
        add(name, offset, place, quat.relative(above, turns[:, joint]))
        for child in np.flatnonzero(sk.PARENTS[BODY] == joint):
            own = quat.unrotate(axes[joint], offsets[child])
            if root and child in sk.HIPS:
                add(f"filler{child}", np.zeros(3), None, quat.IDENTITY)
            branch(child, own, own if child in six else None, turns[:, joint])
            lines.extend("}" * (root and child in sk.HIPS))
        lines.append("}")

    pelvis = motion.positions[:, sk.PELVIS]
    if root:
        add("reference", np.zeros(3), pelvis * (1, 1, 0), quat.IDENTITY)
    branch(sk.PELVIS, np.zeros(3), pelvis * (0, 0, 1) if root else pelvis, quat.IDENTITY)
    rows = np.hstack(columns)
    rows = np.r_[[rows[0] * (np.arange(rows.shape[1]) < 3)], rows] if rest_frame else rows
    frames = [" ".join(f"{value:.5f}" for value in row) for row in rows]
    return "\n".join(
        ["HIERARCHY", *lines, *"}" * root, "MOTION", f"Frames: {len(rows)}", "Frame Time: 0.033333", *frames, ""]
    )


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "dance.bvh").write_text(text, "utf-8", newline="")
        return read_motion(tmp_path / "dance.bvh", Options(**options))

    return read


def assert_is_the_dance(motion):
    assert motion.duration == pytest.approx(MOTION.duration, abs=1e-4)
    start = MOTION.positions[0, sk.PELVIS] * (1, 1, 0)
    assert_allclose(motion.positions[:, BODY], MOTION.positions[:, BODY] - start, atol=0.01)


@pytest.mark.parametrize("orders", [*([order] for order in ORDERS), ORDERS])
def test_every_euler_order_gives_the_same_motion(read, orders):
    assert_is_the_dance(read(bvh(orders)))


def test_joints_of_three_and_six_channels_mix(read):
    assert_is_the_dance(read(bvh(six=(*sk.KNEES, sk.CHEST, sk.WRISTS[0]))))


def test_travel_on_a_root_and_bounce_on_the_hips_are_both_kept(read):
    assert_is_the_dance(read(bvh(root=True)))


def test_a_zero_pose_that_is_a_heap_gives_the_same_turns(read):
    motion = read(bvh(heap=True))
    assert_is_the_dance(motion)
    limbs = np.r_[sk.PELVIS, sk.UPPER, sk.MIDDLE]
    assert np.degrees(quat.angle(quat.relative(motion.rotations, MOTION.rotations)))[:, limbs].mean() < 5


@pytest.mark.parametrize(("unit", "name"), [(0.01, "cm"), (0.001, "mm"), (0.0254, "in"), (0.1, "dm")])
@pytest.mark.parametrize("tip", [0, -90, 90, 180])
def test_units_and_the_up_axis_are_worked_out_and_told(read, unit, name, tip):
    motion = read(bvh(unit=unit, turn=quat.about(vec.X, np.radians(tip))))
    assert_is_the_dance(motion)
    assert {f"units: {name}", {0: "+Z up", -90: "+Y up", 90: "-Y up", 180: "-Z up"}[tip]} <= {*motion.notes}


def test_a_dance_that_faces_a_side_wall_is_turned_to_the_front(read):
    assert_is_the_dance(read(bvh(turn=quat.about(vec.Z, np.pi / 2))))


def test_an_added_rest_frame_is_dropped_unless_it_is_wanted(read):
    assert_is_the_dance(read(bvh(rest_frame=True)))
    assert len(read(bvh(rest_frame=True), skip=0)) == len(MOTION) + 1


def test_the_user_has_the_last_word(read):
    motion = read(bvh(), unit=2.0, rate=60, floor=1.0, turn=180, up="+z")
    assert motion.duration == pytest.approx(MOTION.duration / 2)
    assert_allclose(motion.positions[:, BODY, 2], 2 * MOTION.positions[:, BODY, 2] - 1, atol=1e-3)
    assert (sk.across(motion.positions, sk.HIPS)[:, 0] < 0).all()


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(".", ","),
        lambda text: "Take 3, Tuesday\n" + text,
        str.lower,
        str.upper,
    ],
)
def test_it_reads_the_same_however_it_was_saved(read, resave):
    assert_is_the_dance(read(resave(bvh())))


@given(share=st.floats(0, 0.95))
def test_a_file_cut_anywhere_is_refused(tmp_path_factory, share):
    path, text = tmp_path_factory.mktemp("cut") / "cut.bvh", bvh()
    path.write_text(text[: int(len(text) * share**3)])
    with pytest.raises(EightcountError, match=r"cut\.bvh: .*(cut off|empty|not a )"):
        read_motion(path)


def test_a_word_among_the_numbers_is_found_by_its_line(read):
    lines = bvh().splitlines()
    lines[-3] = re.sub(r"\S+", "oops", lines[-3], count=1)
    with pytest.raises(EightcountError, match=f"line {len(lines) - 2}: 'oops' is not a number"):
        read("\n".join(lines))


@pytest.mark.parametrize(
    "name", [None, "cmu/05_19.bvh", "cmu/05_13.c3d", "markers/Eb015pi.c3d", "bvh/rokoko_jesse_dance.bvh"]
)
def test_what_is_written_reads_back(tmp_path, name):
    motion = MOTION if name is None else recorded(name)
    write_motion(motion, tmp_path / "out.bvh")
    again = read_motion(tmp_path / "out.bvh")
    assert again.duration == pytest.approx(motion.duration, abs=1e-3)
    assert again.size() == pytest.approx(motion.size(), rel=0.01)
    assert np.nanquantile(limb_errors(motion.positions, again.positions), 0.99) < 0.5
    assert (motion.fingers is None) == (again.fingers is None)
