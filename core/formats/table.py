"""Tables of points, a row per frame: our joint table, trackers' exports, and marker exports."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import skeleton as sk
from ..conventions import Options, Raw
from ..errors import EightcountError
from ..motion import Motion
from ..rigs.rig import check_bones
from ..vec import Array, length, unit
from . import trackers
from .text import Lines, check_size, read_lines, read_rows, write_rows

_SEPARATORS = ("\t", ";", ",", "|")
_COLUMN = re.compile(r"(.+?)[\s_.:(\[-]+([xyzcw]|conf|confidence)[)\]]?\s*(?:[(\[_](mm|cm|m)[)\]]?)?", re.I)
_TIME = re.compile(r"(?:time|time[ _]?stamp|t|seconds)(?:[\s_(\[]+(\w+)[)\]]?)?", re.I)
_SECONDS = {"s": 1.0, "sec": 1.0, "ms": 1e-3, "us": 1e-6, "usec": 1e-6, "µs": 1e-6, "ns": 1e-9}
_SIGHT, _DOUBT = ("sightx", "sighty", "sightz"), "_doubt"
_BODY = {"body_idx", "body_id", "body"}

_LONGEST_TITLE, _MOST_COLUMNS_TO_A_POINT = 200, 10


def read(path: Path, options: Options) -> Raw:
    lines = read_lines(path, ' \t,;|"')
    for index, (_, line) in enumerate(lines[:50]):
        separator = max(_SEPARATORS, key=lambda mark: line.count(mark) * (1 if mark == "," else 3))
        cells = [cell.strip().strip("\"'").strip() for cell in line.rstrip(separator + " ").split(separator)]
        check_bones(len(cells) // _MOST_COLUMNS_TO_A_POINT)
        cells = [cell if len(cell) < _LONGEST_TITLE else "" for cell in cells]
        if sum(map(bool, map(_COLUMN.fullmatch, cells))) >= 3:
            return _with_header(cells, lines[index + 1 :], separator, options)
        if len(cells) == trackers.KINECT_V2_COLUMNS and cells[0].isdecimal():
            return trackers.kinect_v2(read_rows(lines[index:], len(cells), separator, list(range(len(cells)))))
    raise EightcountError("no header such as time,pelvis_x,pelvis_y,pelvis_z was found")


def _with_header(header: list[str], lines: Lines, separator: str, options: Options) -> Raw:
    # A row of units may come first.
    lines = lines[1:] if lines and not re.search(r"\d", lines[0][1]) else lines
    if not lines:
        raise EightcountError("the table has a header but no rows")
    points: dict[str, dict[str, int]] = {}
    spelling: dict[str, str] = {}
    for column, cell in enumerate(header):
        if found := _COLUMN.fullmatch(cell):
            axes = points.setdefault(spelling.setdefault(found[1].lower(), found[1]), {})
            if axes.setdefault(found[2][0].lower(), column) != column:
                raise EightcountError(f"the column {cell!r} appears twice")
    check_bones(len(points))
    if all("w" in axes for axes in points.values()):
        raise EightcountError("the table holds orientations only; use the table of positions")
    for name, axes in points.items():
        if 0 < len(missing := [axis for axis in "xyz" if axis not in axes]) < 3:
            raise EightcountError(f"{name} has no {missing[0]} column")
    points = {name: axes for name, axes in points.items() if "x" in axes}
    time = next((i for i, cell in enumerate(header) if _TIME.fullmatch(cell)), None)
    body = next((i for i, cell in enumerate(header) if cell.lower() in _BODY), None)
    filmed = {title: i for i, cell in enumerate(header) if (title := cell.lower()) in _SIGHT or title.endswith(_DOUBT)}
    others = [column for column in (time, body, *filmed.values()) if column is not None]
    used = sorted({*others, *(column for axes in points.values() for column in axes.values())})
    check_size(len(lines), len(header))
    values = np.full((len(lines), len(header)), np.nan)
    values[:, used] = read_rows(lines, len(header), separator, used)
    numbers, notes = np.array([line for line, _ in lines]), []
    if body is not None and len(bodies := np.unique(values[:, body][np.isfinite(values[:, body])])) > 1:
        chosen = trackers.choose_body(values[:, body], options.subject)
        kept = values[:, body] == chosen
        if time is not None:
            places = values[:, [[axes[axis] for axis in "xyz"] for axes in points.values()]]
            kept = trackers.same_person(chosen, values[:, body], values[:, time], places)
        values, numbers = values[kept], numbers[kept]
        notes.append(f"body {chosen:g} of {len(bodies)}")
    if time is not None:
        times = _seconds(values[:, time], header[time], numbers)
    elif options.rate:
        times = np.arange(len(values)) / options.rate
    else:
        raise EightcountError("the table has no time column; give its frame rate (--rate)")
    positions = {name: values[:, [axes[axis] for axis in "xyz"]] for name, axes in points.items()}
    confidence = {name: values[:, axes["c"]] for name, axes in points.items() if "c" in axes}
    raw = trackers.from_points(times, positions, confidence, options, None).noting(*notes)
    return replace(raw, motion=replace(raw.motion, doubt=_doubt(filmed, values)))


def _doubt(columns: dict[str, int], values: Array) -> Array | None:
    """What one camera was unsure of. Without it, a filmed dancer would be blamed for the camera's guesses."""
    if not columns.keys() >= {*_SIGHT}:
        return None
    radians = np.zeros((len(values), len(sk.JOINTS), 1))
    for joint, name in enumerate(sk.JOINTS):
        if name + _DOUBT in columns:
            radians[:, joint, 0] = values[:, columns[name + _DOUBT]]
    return radians * values[:, None, [columns[title] for title in _SIGHT]]


def _seconds(stamps: Array, title: str, lines: Array) -> Array:
    if (faulty := ~np.isfinite(stamps)).any():
        raise EightcountError(f"line {lines[faulty.argmax()]} has no time")
    steps = np.diff(stamps)
    if (steps <= 0).any():
        raise EightcountError(f"line {lines[(steps <= 0).argmax() + 1]}: the time does not rise")
    found = _TIME.fullmatch(title)
    unit = _SECONDS.get(found[1].lower()) if found and found[1] else None
    if unit is None:
        step = np.median(steps) if len(steps) else 0.0
        # No capture is slower than 2 Hz or faster than 500, and these units are a thousand times apart.
        unit = next((unit for unit in (1.0, 1e-3, 1e-6) if step * unit < 2), 1e-9)
    return (stamps - stamps[0]) * unit


def write(motion: Motion, path: Path) -> None:
    seen = motion.seen
    present = np.flatnonzero(np.isfinite(seen[..., 0]).any(0))
    titles = ["time", *(f"{sk.JOINTS[joint]}_{axis}" for joint in present for axis in "xyz")]
    tables = [(motion.times[:, None], 6), (seen[:, present].reshape(len(motion), -1), 5)]
    if motion.doubt is not None:
        titles += [*_SIGHT, *(f"{sk.JOINTS[joint]}{_DOUBT}" for joint in present)]
        tables.append((np.c_[unit(motion.doubt.sum(1)), length(motion.doubt)[:, present]], 4))
    with path.open("wb") as file:
        file.write(",".join(titles).encode() + b"\n")
        write_rows(file, ",", *tables)
