"""TRC files of markers or keypoints, as Motion Analysis and OpenSim write them."""

import re
from pathlib import Path

import numpy as np

from ..conventions import Options, Raw
from ..errors import EightcountError
from ..names import UNITS
from ..rigs.rig import check_bones
from .text import check_size, ends_a_line, number, read_lines, read_rows
from .trackers import from_points


def read(path: Path, options: Options) -> Raw:
    lines = read_lines(path, ' \t,;"')
    start = next((i for i, (_, line) in enumerate(lines[:50]) if re.match(r'[\s"]*frame\s*#', line, re.I)), None)
    if start is None or start < 2:
        raise EightcountError("this is not a TRC file, or it is cut off: it has no header down to Frame#")
    separator = next((mark for mark in "\t;," if mark in lines[start][1]), None)

    def cells(line: str) -> list[str]:
        return [cell for cell in (cell.strip(' "') for cell in line.split(separator)) if cell]

    settings = dict(zip(cells(lines[start - 2][1].lower()), cells(lines[start - 1][1].lower())))
    labels = cells(lines[start][1])[2:]
    width = 2 + 3 * len(labels)
    rows = [(n, line) for n, line in lines[start + 1 :] if not line.lstrip(' \t,;"').startswith(("x", "X"))]
    if not rows:
        raise EightcountError("the file is cut off: it has no frames")
    # The stated count is often wrong in whole files, so it tells of a cut only where the last line is unfinished.
    if not ends_a_line(path) and len(rows) < (count := number(settings.get("numframes", "0"), lines[start - 1][0])):
        raise EightcountError(f"the file is cut off: it has {len(rows)} of its {count:.0f} frames")
    check_bones(len(labels))
    check_size(len(rows), width)
    rate = number(settings.get("datarate", "0"), lines[start - 1][0])
    del lines
    if separator:
        # Unlabelled markers may trail a row, and markers that were not seen may be left off its end.
        for i, (n, line) in enumerate(rows):
            if line.count(separator) + 1 != width:
                rows[i] = n, separator.join((line.split(separator) + [""] * width)[:width])
    values = read_rows(rows, width, separator)
    del rows
    # Times are printed to a few digits; frame numbers are exact.
    times = (values[:, 0] - values[0, 0]) / rate if rate > 0 and (np.diff(values[:, 0]) > 0).all() else values[:, 1]
    points = {}
    for column, label in enumerate(labels):
        points.setdefault(label, values[:, 2 + 3 * column : 5 + 3 * column])
    return from_points(times, points, {}, options, UNITS.get(settings.get("units", "")), up="+y")
