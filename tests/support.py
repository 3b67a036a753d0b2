"""What the tests share: the recordings, a made-up dance, and ways to compare motions."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from eightcount.core import series, vec
from eightcount.core import skeleton as sk
from eightcount.core.formats import read_motion, take_file
from eightcount.core.scoring import Settings
from eightcount.core.take import Playback
from eightcount.sample_scenes import first_steps

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("EIGHTCOUNT_DATA", ROOT.parent / "shared" / "data"))
LIMBS = np.r_[sk.MIDDLE, sk.LOWER]
ARMS, LEGS = np.r_[sk.ELBOWS, sk.WRISTS], np.r_[sk.KNEES, sk.ANKLES]

sample = cache(first_steps.routine)


def recording(name):
    if not DATA.is_dir():
        pytest.skip(f"the recordings are not in {DATA}; set EIGHTCOUNT_DATA")
    return DATA / name


def recordings(*patterns):
    """For parametrize. With no recordings there is still one case, so that the skip shows."""
    return sorted(path.relative_to(DATA).as_posix() for pattern in patterns for path in DATA.glob(pattern)) or ["none"]


@cache
def recorded(name):
    return read_motion(recording(name))


@cache
def dance(start=0.0, end=6.0, rate=30):
    """A passage of the sample routine, from time zero."""
    from eightcount.core.simulate import retimed

    return retimed(sample().motion, lambda t: t + start, end - start, rate)


def take_of(routine, motion, learner="", start=0.0, end=None, speed=1.0):
    """The bytes of a take, as the bridge would have recorded this simulated dancing."""
    played = Playback.of(routine, start, end or routine.motion.duration, speed, Settings(mirrored=False))
    frames = (motion[i : i + 1] for i in range(len(motion)))
    return take_file.header(played, learner) + b"".join(take_file.record(f.times[0], f, f) for f in frames)


def limb_errors(a, b, joints=LIMBS):
    """Degrees between the bones that end at these joints, in two arrays of positions."""
    return np.degrees(vec.angle(*(p[:, joints] - p[:, sk.PARENTS[joints]] for p in (a, b))))


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "eightcount.cli", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONUTF8": "1"},
        timeout=240,
        **options,
    )


def jitter_and_lag(raw, filtered):
    """The share of the joints' mean acceleration that is left, and the frames by which they follow best."""
    raw, filtered = (p[:, : len(sk.SEGMENTS)] for p in (raw, filtered))
    before, after = (np.nanmean(vec.length(np.diff(p, 2, axis=0))) for p in (raw, filtered))
    raw, filtered = (series.smooth_seen(p, 1.0) for p in (raw, filtered))
    frames, lags = np.arange(5, len(raw) - 5), np.arange(-1, 3, 0.05)
    misses = [np.nanmean((series.sample(raw, frames - lag) - filtered[frames]) ** 2) for lag in lags]
    return after / before, lags[np.argmin(misses)]


def watched(line, log, **options):
    """Run it, and give also every internet address that it or its children bound, connected or sent to."""
    if not shutil.which("strace"):
        pytest.skip("install strace")
    watch = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=bind,connect,sendto,sendmsg,sendmmsg", "-o", log]
    done = subprocess.run([*watch, *line], capture_output=True, encoding="utf-8", timeout=240, **options)
    return done, set(re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', log.read_text(errors="replace")))
