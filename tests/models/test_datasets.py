import contextlib
import io
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from eightcount.core import skeleton as sk
from eightcount.core.errors import EightcountError
from eightcount.core.formats.trackers import _KINECT_V2
from eightcount.models import matlab, poses
from eightcount.models.clips import Clip, stacked
from eightcount.models.datasets import read_clip, read_clips
from eightcount.models.matlab import read_matrix
from eightcount.models.model import Model
from fuzz import fuzzing, with_bytes_changed, with_words_changed
from support import dance, recording, sample, take_of


def unpacked(name, folder, wanted=""):
    with tarfile.open(recording(f"labelled/{name}.tar.xz")) as archive:
        archive.extractall(folder, (entry for entry in archive if re.search(wanted, entry.name)), filter="data")
    return read_clips(folder)


def accuracy(taught, tested, name=None):
    return np.mean([v.label == clip.label for v, clip in zip(Model.trained(taught, name).recognise(tested), tested)])


def test_utkinect_is_read_whole_and_the_default_knows_people_it_has_not_seen(tmp_path):
    clips = unpacked("utkinect", tmp_path)
    assert (len(clips), len({c.label for c in clips}), len({c.person for c in clips})) == (199, 10, 10)
    assert clips[0].label == "walk" and clips[0].seconds == pytest.approx((390 - 252) / 30, abs=0.1)
    assert accuracy([c for c in clips if int(c.person) % 2], [c for c in clips if not int(c.person) % 2]) > 0.93


def test_utd_mhad_is_read_the_right_way_round_and_the_sensor_helps(tmp_path):
    clips = unpacked("utd-mhad", tmp_path, r"_s[1357]_t[12]")
    assert (len(clips), len({c.label for c in clips}), {c.sensor.shape[1] for c in clips}) == (216, 27, {6})
    left, right = stacked([clip for clip in clips if clip.label == "push"])[:, :, poses.WRISTS].mean((0, 1))
    assert left[0] > right[0] and max(left[1], right[1]) < -0.1
    taught, tested = ([c for c in clips if c.person in people] for people in ("15", "37"))
    assert 0.9 < accuracy(taught, tested) < accuracy(taught, tested, "fusion")


def ntu(motion):
    """In the published layout, with a chair that the tracker took for a body listed first."""
    columns = [sk.INDEX.get(name, sk.HEAD) for name in _KINECT_V2]
    points = motion.positions[:, columns][..., [0, 2, 1]] * (-1, 1, 1) + (0, -1, 3)
    lines = [len(points)]
    for frame in points:
        lines += [2]
        for name, body in ((72057594037931101, points[0] + (1, 0, 0)), (72057594037931102, frame)):
            lines += [f"{name} 0 1 1 1 1 0 0.02 0.05 2", 25, *(f"{x} {y} {z} 1 1 1 1 0 0 0 0 2" for x, y, z in body)]
    return "\r\n".join(map(str, lines))


def test_an_ntu_file_gives_the_body_that_moves_with_its_action_and_performer(tmp_path):
    motion, path = dance(6, 8), tmp_path / "S001C002P003R001A027.skeleton"
    path.write_text(ntu(motion))
    (clip,) = read_clips(tmp_path)
    assert (clip.label, clip.person) == ("A027", "3")
    (tmp_path / "S001C002P004R001A027.skeleton").write_text("2\n0\n0\n")
    assert len(read_clips(tmp_path)) == 1
    assert np.abs(stacked([clip]) - stacked([Clip.of(motion)])).mean() < 0.02
    path.write_text(ntu(motion)[:5000])
    with pytest.raises(EightcountError, match=r"A027.skeleton: .*cut off"):
        read_clips(tmp_path)


def test_a_schools_folder_may_hold_other_things(school, tmp_path):
    folder = shutil.copytree(school, tmp_path / "school")
    for name in ("notes.txt", "plié/Thumbs.db", "plié/._take.csv", ".git/a/b.csv", "__MACOSX/plié/take.csv"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("not a motion")
    (folder / "reach/0/take.csv").rename(folder / "reach/0/TAKE.CSV")
    (folder / "reach/up").symlink_to(folder)
    assert [(c.label, c.person) for c in read_clips(folder)] == [(c.label, c.person) for c in read_clips(school)]


@pytest.mark.parametrize(
    "text",
    [
        "time,ax,ay\n0,1.5,2\n1,3,4\n",
        "\ufeffMy watch\r\nTime (s);AX;AY\r\n\r\n0;1,5;2\r\n1;3;4\r\n;;",
        "ax\tay\n1.5\t2\n3\t4",
        "time,ax,ay,remark\nn/a,1.5,2,checked\n1,3,4,",
        "2024-05-01 wrist\nDate|ax|ay\ns|g|g\n2024-05-01 10:00:00|1.5|2\n2024-05-01 10:00:01|3|4",
    ],
)
def test_a_sensors_table_is_read_however_it_was_saved(text, school, tmp_path):
    shutil.copy(school / "reach/0/take.csv", tmp_path)
    (tmp_path / "take.sensor.csv").write_text(text, "utf-8")
    assert read_clip(tmp_path / "take.csv").sensor.tolist() == [[1.5, 2], [3, 4]]


def test_openposes_frames_are_one_take_and_only_the_people_asked_for_are_read(tmp_path):
    names = ["turn/monday/a_000_keypoints.json", "turn/monday/a_001_keypoints.json", "turn/Ann/b/b_7_keypoints.json"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [clip.person for clip in read_clips(tmp_path, lambda path: dance(0, 1))] == ["Ann", ""]
    read = []
    read_clips(tmp_path, lambda path: read.append(path) or dance(0, 1), ["Ann"])
    assert read == [tmp_path / names[2]]


@pytest.mark.parametrize("compressed", [False, True])
def test_a_matlab_file_is_read_as_scipy_writes_it(compressed, tmp_path):
    wanted = {
        "a": np.arange(3, dtype="u1")[None],
        "d_skel": np.arange(30.0).reshape(5, 3, 2),
        "b": np.eye(3, dtype="f4"),
    }
    savemat(tmp_path / "a.mat", {"words": "of no use", **wanted}, do_compression=compressed)
    assert all(np.array_equal(read_matrix(tmp_path / "a.mat", name), matrix) for name, matrix in wanted.items())


@pytest.fixture(scope="module")
def published():
    """A little of each data set, from simulated dancing; the first file of each is there to be damaged."""
    points, matrices = dance(6, 6.3).positions[:, :20], {}
    for name, values in (("d_skel", points.transpose(1, 2, 0)[..., :3]), ("d_iner", points[:2, :2].reshape(2, 6))):
        savemat(file := io.BytesIO(), {name: values})
        matrices[name] = file.getvalue()
    joints = "\n".join(" ".join(map(str, [n, *frame.ravel().round(2)])) for n, frame in enumerate(points)).encode()
    utkinect = [("actionLabel.txt", b"s01_e01\nwalk: 0 4\nsit: 5 9\n"), ("joints_s01_e01.txt", joints)]
    utd = [("a1_s1_t1_skeleton.mat", matrices["d_skel"]), ("a1_s1_t1_inertial.mat", matrices["d_iner"])]
    return {
        "UTKinect's labels": utkinect,
        "UTKinect's joints": utkinect[::-1],
        "UTD-MHAD's joints": utd,
        "UTD-MHAD's sensor": utd[::-1],
        "NTU": [("S001C002P003R001A027.skeleton", ntu(dance(6, 6.1)).encode())],
        "sensor": [
            ("a/b.sensor.csv", b"time,ax,ay\n0,1.5,2\n1,3,4\n2,0,1\n"),
            ("a/b.take", take_of(sample(), dance(6, 6.1))),
        ],
    }


@fuzzing
@pytest.mark.parametrize(
    "kind", ["UTKinect's labels", "UTKinect's joints", "UTD-MHAD's joints", "UTD-MHAD's sensor", "NTU", "sensor"]
)
@given(st.data())
def test_a_damaged_data_set_gives_finite_clips_or_our_own_error(published, kind, data):
    (name, content), *others = published[kind]
    if name.endswith(".mat"):
        end = data.draw(st.sampled_from([200, len(content)]))
        content = content[:128] + with_bytes_changed(data, content[128:end]) + content[end:]
    else:
        content = with_words_changed(data, content.decode())
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(EightcountError):
        Path(folder, "a").mkdir()
        for path, written in ((name, content), *others):
            Path(folder, path).write_bytes(written)
        clips = read_clips(Path(folder))
        assert np.isfinite(stacked(clips)).all()
        assert all(clip.sensor is None or np.isfinite(clip.sensor).all() for clip in clips)


def test_a_small_data_set_cannot_stand_for_a_vast_one(published, tmp_path):
    for name, content in published["UTKinect's labels"]:
        (tmp_path / name).write_bytes(content)
    assert [clip.label for clip in read_clips(tmp_path)] == ["walk", "sit"]
    (tmp_path / "actionLabel.txt").write_text("s01_e01\n" + "walk: 0 400000\n" * 1000)
    with pytest.raises(EightcountError, match="limit of 4 hours"):
        read_clips(tmp_path)
    savemat(tmp_path / "vast.mat", {"d_skel": np.zeros((20, 3, 2000))}, do_compression=True)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(EightcountError, match="at most 0 MB"):
        patch.setattr(matlab, "_MOST_BYTES", 100_000)
        read_matrix(tmp_path / "vast.mat", "d_skel")
