import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from eightcount.core import skeleton as sk
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.core.formats import read_motion, write_motion
from eightcount.core.formats.text import write_rows
from support import dance, recording

MOTION = dance(4, 5)


@pytest.fixture
def rows(tmp_path):
    write_motion(MOTION, tmp_path / "clean.csv")
    return list(csv.reader((tmp_path / "clean.csv").read_text().splitlines()))


@pytest.fixture
def read(tmp_path):
    def read(rows, resave=str, options=None, **dialect):
        text = io.StringIO()
        csv.writer(text, **dialect).writerows(rows)
        (tmp_path / "Zoë's take 舞.CSV").write_text(resave(text.getvalue()), "utf-8", newline="")
        return read_motion(tmp_path / "Zoë's take 舞.CSV", options or Options())

    return read


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"delimiter": "\t"},
        {"delimiter": ";", "resave": lambda text: text.replace(".", ",")},
        {"quoting": csv.QUOTE_ALL},
        {"resave": str.upper},
        {"resave": lambda text: text.replace("-", "\N{MINUS SIGN}")},
        {"resave": lambda text: text.replace("\n", "\ns,m,m,m\n", 1)},
        {"resave": lambda text: text.replace(",", ", ")},
        {"resave": lambda text: "\ufeffClass of Tuesday,,\n\n" + text.replace("\n", "\n,,,\n")},
        {"resave": lambda text: text.replace("\r\n", ",,\r\n")},
    ],
)
def test_it_reads_the_same_however_it_was_saved(rows, read, how):
    motion = read(rows, **how)
    assert_allclose(motion.positions, MOTION.positions, atol=1e-4)
    assert_allclose(motion.times, MOTION.times, atol=1e-5)


@pytest.mark.parametrize("blank", ["NA", "#N/A", "n/a", "NULL"])
def test_a_cell_without_a_value_is_an_unseen_joint_however_it_is_written(rows, read, blank):
    rows[3][rows[0].index("left_knee_x")] = blank
    assert np.flatnonzero(np.isnan(read(rows).joint("left_knee")[:, 0])).tolist() == [2]


def test_any_joints_in_any_order_will_do_and_the_trunk_is_derived(rows, read):
    keep = [i for i, name in enumerate(rows[0]) if name[:-2].endswith(("ti", "hip", "knee", "ankle", "shoulder"))]
    motion = read([[row[i] for i in reversed(keep)] for row in rows])
    assert_allclose(motion.joint("left_knee"), MOTION.joint("left_knee"), atol=1e-4)
    assert_allclose(motion.joint("chest"), MOTION.joint("chest"), atol=0.08)
    assert np.isnan(motion.joint("left_wrist")).all()


def test_empty_cells_are_not_seen_and_are_written_empty(rows, read, tmp_path):
    column = rows[0].index("left_wrist_x")
    rows[5][column : column + 3] = "", "", ""
    motion = read(rows)
    assert np.argwhere(motion.confidence == 0).tolist() == [[4, sk.WRISTS[0]]]
    write_motion(motion, tmp_path / "again.csv")
    assert list(csv.reader((tmp_path / "again.csv").read_text().splitlines()))[5] == rows[5]


def test_a_table_without_times_needs_a_rate(rows, read):
    with pytest.raises(EightcountError, match="--rate"):
        read([row[1:] for row in rows])
    assert read([row[1:] for row in rows], options=Options(rate=15)).duration == pytest.approx(2)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda rows: rows[:1], "header but no rows"),
        (lambda rows: rows[1:], "no header"),
        (lambda rows: [*rows[:-1], rows[-1][:20]], "cut off: line 32"),
        (lambda rows: [*rows[:4], rows[2], *rows[4:]], "line 5: the time does not rise"),
        (lambda rows: [*rows[:4], [rows[4][0], "tall", *rows[4][2:]]], "line 5: 'tall' is not a number"),
        (lambda rows: [row[:-1] for row in rows], "has no z column"),
        (lambda rows: [[*row, row[1]] for row in rows], "appears twice"),
        (lambda rows: [rows[0], *([row[0], *[""] * (len(row) - 1)] for row in rows[1:])], "no joint is ever seen"),
    ],
)
def test_a_fault_is_named(rows, read, damage, cause):
    with pytest.raises(EightcountError, match=f"take 舞.CSV: .*{cause}"):
        read(damage(rows))


def test_an_azure_kinect_is_levelled_and_its_guesses_are_not_seen():
    motion = read_motion(recording("kinect/azure_positions.csv"))
    assert motion.duration == pytest.approx(37, abs=0.5)
    assert any(note.startswith("camera levelled") for note in motion.notes)
    assert 0.01 < np.isnan(motion.seen[:, sk.WRISTS, 0]).mean() < 0.3
    assert np.isfinite(motion.positions[:, sk.WRISTS]).all()


def test_a_table_keeps_what_one_camera_was_unsure_of(tmp_path):
    motion = dance(0, 1)
    doubt = np.random.default_rng(0).uniform(0, 0.4, (len(motion), len(sk.JOINTS), 1)) * (0.6, 0.8, 0)
    write_motion(replace(motion, doubt=doubt), tmp_path / "filmed.csv")
    assert np.abs(read_motion(tmp_path / "filmed.csv").doubt - doubt).max() < 1e-3


@given(st.lists(st.floats(-1e11, 1e11) | st.just(np.nan), min_size=1, max_size=6), st.integers(1, 6))
def test_numbers_are_written_as_python_writes_them(values, decimals):
    write_rows(file := io.BytesIO(), ";", (np.array([values]), decimals))
    cells = file.getvalue().decode().removesuffix("\n").split(";")
    assert [not cell for cell in cells] == np.isnan(values).tolist()
    for cell, value in zip(cells, values):
        assert not cell or re.fullmatch(rf"-?(0|[1-9]\d*)\.\d{{{decimals}}}", cell)
        assert not cell or float(cell) == pytest.approx(value, abs=0.51 * 10**-decimals, rel=1e-15)
