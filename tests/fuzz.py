"""Ways to damage a file. FUZZ sets the number of examples."""

import os
import re

from hypothesis import settings
from hypothesis import strategies as st

WORDS = [
    "",
    "0",
    "-1",
    "nan",
    "inf",
    "1e308",
    "-1e30",
    "1e-320",
    "9" * 30,
    "9" * 400,
    "}",
    "{",
    "[",
    '"',
    "\n",
    "\0",
    "²",
    "x",
    ";;",
]
VALUES = [None, True, 0, -1, 0.01, 1e308, 10**400, float("nan"), 14000, "", "x", "\ud800", [], [[]], {}, {"a": []}]
fuzzing = settings(max_examples=int(os.environ.get("FUZZ", 25)))


def with_words_changed(data, text):
    parts = re.split(r"([\s,]+)", text)
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(parts) - 1))
        parts[place : place + data.draw(st.sampled_from([0, 1, 1, 1, 9]))] = [data.draw(st.sampled_from(WORDS))]
    return "".join(parts).encode()


def with_value_changed(data, content):
    if isinstance(content, dict | list) and content and data.draw(st.integers(0, 7)):
        key = data.draw(st.sampled_from(list(content) if isinstance(content, dict) else range(len(content))))
        content[key] = with_value_changed(data, content[key])
        return content
    return data.draw(st.sampled_from(VALUES))


def with_bytes_changed(data, content):
    place = data.draw(st.integers(0, len(content) - 1))
    return content[:place] + (patch := data.draw(st.binary(min_size=1, max_size=8))) + content[place + len(patch) :]
