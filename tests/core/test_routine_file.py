import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eightcount.core.errors import EightcountError
from eightcount.core.files import replacing
from eightcount.core.formats import read_routine, write_routine
from eightcount.core.routine import Move, Page, Routine
from support import dance

ROUTINE = Routine(
    *(
        "Valse 舞",
        dance(0, 1),
        (Move("Plié", 0, 1, True, {"legs": 2.0}, "Sink", 1.5),),
        96.0,
        0.25,
        True,
        b"tune",
        1.5,
        3,
    ),
    *(((0.5, 120.0),), (Page("Origin", "Vienna"), Page("Style", "", b"picture")), b"film", 2.0, b"body", "abc", 7),
)


def rewritten(path, name, change):
    write_routine(ROUTINE, path)
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for part, content in parts.items():
            archive.writestr(part, change(content) if part == name else content)
    return path


def test_a_routine_comes_back_whole(tmp_path):
    write_routine(ROUTINE, tmp_path / "a.routine")
    again = read_routine(tmp_path / "a.routine")
    assert vars(replace(again, motion=None)) == vars(replace(ROUTINE, motion=None))
    assert again.digest == ROUTINE.digest
    for name in ("times", "positions", "confidence", "rotations"):
        assert_allclose(getattr(again.motion, name), getattr(ROUTINE.motion, name), atol=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"), [({"version": 3}, "newer Eightcount"), ({"tempo": -1}, "damaged"), ({"moves": [7]}, "damaged")]
)
def test_a_header_that_cannot_be_used_is_named(tmp_path, change, cause):
    with pytest.raises(EightcountError, match=cause):
        read_routine(
            rewritten(tmp_path / "a.routine", "routine.json", lambda old: json.dumps(json.loads(old) | change))
        )


def test_a_pickled_array_is_not_loaded(tmp_path):
    np.save(pickled := io.BytesIO(), ROUTINE.motion.times.astype(object))
    with pytest.raises(EightcountError, match="damaged"):
        read_routine(rewritten(tmp_path / "a.routine", "times.npy", lambda _: pickled.getvalue()))


def test_an_array_whose_header_is_damaged_is_named(tmp_path):
    with pytest.raises(EightcountError, match="damaged"):
        read_routine(rewritten(tmp_path / "a.routine", "times.npy", lambda old: old.replace(b"': False", b"'{ False")))


def test_a_write_that_fails_keeps_the_old_file_and_leaves_nothing(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(EightcountError, match=r"out\.csv: No space"), replacing(tmp_path / "out.csv") as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "old")]
