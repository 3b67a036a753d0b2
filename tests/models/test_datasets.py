import shutil
import tarfile

import numpy as np
import pytest

from eightcount.core import skeleton as sk
from eightcount.core.errors import EightcountError
from eightcount.core.formats.trackers import _KINECT_V2
from eightcount.models import poses
from eightcount.models.clips import Clip, stacked
from eightcount.models.datasets import read_clip, read_clips
from eightcount.models.model import Model
from support import dance, recording


def unpacked(name, folder):
    with tarfile.open(recording(f"labelled/{name}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return read_clips(folder)


def accuracy(taught, tested, name=None):
    return np.mean([v.label == clip.label for v, clip in zip(Model.trained(taught, name).recognise(tested), tested)])


def test_utkinect_is_read_whole_and_the_default_knows_people_it_has_not_seen(tmp_path):
    clips = unpacked("utkinect", tmp_path)
    assert (len(clips), len({c.label for c in clips}), len({c.person for c in clips})) == (199, 10, 10)
    assert clips[0].label == "walk" and clips[0].seconds == pytest.approx((390 - 252) / 30, abs=0.1)
    assert accuracy([c for c in clips if int(c.person) % 2], [c for c in clips if not int(c.person) % 2]) > 0.93


def test_utd_mhad_is_read_the_right_way_round_and_the_sensor_helps(tmp_path):
    clips = unpacked("utd-mhad", tmp_path)
    assert (len(clips), len({c.label for c in clips}), {c.sensor.shape[1] for c in clips}) == (861, 27, {6})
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
    assert [(c.label, c.person) for c in read_clips(folder)] == [(c.label, c.person) for c in read_clips(school)]


@pytest.mark.parametrize(
    "text",
    [
        "time,ax,ay\n0,1.5,2\n1,3,4\n",
        "\ufeffMy watch\r\nTime (s);AX;AY\r\n\r\n0;1,5;2\r\n1;3;4\r\n;;",
        "ax\tay\n1.5\t2\n3\t4",
    ],
)
def test_a_sensors_table_is_read_however_it_was_saved(text, school, tmp_path):
    shutil.copy(school / "reach/0/take.csv", tmp_path)
    (tmp_path / "take.sensor.csv").write_text(text, "utf-8")
    assert read_clip(tmp_path / "take.csv").sensor.tolist() == [[1.5, 2], [3, 4]]
