"""A confusion matrix, drawn as SVG."""

from html import escape

import numpy as np

from .evaluation import Evaluation

_CELL, _LETTER, _LONGEST = 26, 7, 32
_RIGHT, _WRONG = "#14746f", "#c2410c"


def _text(x: float, y: float, words: object, more: str = "") -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in str(words))
    return f'<text x="{x}" y="{y}" {more}>{escape(printable)}</text>'


def drawn(evaluation: Evaluation, title: str) -> str:
    counts = evaluation.confusion
    names = [name if len(name) <= _LONGEST else name[: _LONGEST - 1] + "…" for name in evaluation.labels]
    rows, columns = names + ["(not taught)"] * bool(counts[-1].any()), [*names, "(rejected)"]
    reach = _LETTER * max(map(len, rows + columns))
    left, top = reach + 40, round(0.8 * reach) + 70
    width, height = (
        max(left + _CELL * len(columns) + round(0.6 * reach), 8 * len(title) + 30),
        top + _CELL * len(rows) + 16,
    )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(14, 24, title, 'font-size="14" font-weight="bold"'),
        _text(14, 42, "Rows: what was danced. Columns: what was recognised.", 'fill="#555"'),
    ]
    for column, name in enumerate(columns):
        parts.append(_text(0, 0, name, f'transform="translate({left + _CELL * (column + 0.5)} {top - 6}) rotate(-55)"'))
    for row, name in enumerate(rows):
        y = top + _CELL * row
        parts.append(_text(left - 8, y + 17, name, 'text-anchor="end"'))
        parts.append(
            f'<rect x="{left}" y="{y}" width="{_CELL * len(columns) - 1}" height="{_CELL - 1}" fill="#f4f4f2"/>'
        )
        for column in np.flatnonzero(counts[row]).tolist():
            x, share = left + _CELL * column, counts[row, column] / counts[row].sum()
            fill = f'fill="{_RIGHT if row == column else _WRONG}" fill-opacity="{0.2 + 0.8 * share:.2f}"'
            parts.append(f'<rect x="{x}" y="{y}" width="{_CELL - 1}" height="{_CELL - 1}" {fill}/>')
            ink = "white" if share > 0.6 else "black"
            parts.append(_text(x + (_CELL - 1) / 2, y + 17, counts[row, column], f'text-anchor="middle" fill="{ink}"'))
    return "\n".join([*parts, "</svg>\n"])
