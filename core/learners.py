"""The takes on a machine that several learners share: a folder for each, within the folder of takes."""

import contextlib
import hashlib
import re
from pathlib import Path
from urllib.parse import unquote

from .errors import EightcountError, naming
from .files import replacing
from .formats import take_file
from .routine import Routine

_PREFIX = "Takes of "
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*%]|[. ]$')
_LONGEST_NAME = 60


def folder_of(takes: Path, learner: str) -> Path:
    """The takes of whoever gives no name lie loose."""
    if len(learner) > _LONGEST_NAME:
        raise EightcountError(f"A name may have up to {_LONGEST_NAME} letters")
    return takes / (_PREFIX + file_name(learner)) if learner else takes


def file_name(words: str) -> str:
    """Fit for any system, and different for different words."""
    return _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", words)


def learners(takes: Path) -> list[str]:
    names = (unquote(folder.name.removeprefix(_PREFIX)) for folder in takes.glob(f"{_PREFIX}*") if folder.is_dir())
    return sorted(names, key=str.casefold)


def takes_in(folder: Path, deep: bool = False) -> list[Path]:
    """Newest first."""
    with naming(folder):
        found = [path for path in folder.glob("**/*" if deep else "*") if path.suffix.lower() == take_file.SUFFIX]
        # A name that starts with a dot is a draft, or what a Mac leaves beside a file that it copies.
        found = [
            path for path in found if path.is_file() and not any(p[0] == "." for p in path.relative_to(folder).parts)
        ]
        return sorted(found, key=lambda path: -path.stat().st_mtime)


def keep(takes: Path, learner: str, routine: Routine, recording: Routine) -> Path:
    """Save a recording from elsewhere among the learner's takes, once however often it is practised with."""
    mark = hashlib.sha256((routine.digest + recording.digest).encode()).hexdigest()[:8]
    path = folder_of(takes, learner) / f"{file_name(recording.name[:50])} {mark}{take_file.SUFFIX}"
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(take_file.encode(routine, recording, learner))
    return path


def forget(takes: Path, learner: str) -> int:
    """Delete a learner's takes and their folder, and nothing else. Returns how many there were."""
    folder = folder_of(takes, learner)
    own = takes_in(folder)
    if not learner:
        # The folder is the user's choice, and may hold other people's homework.
        own = [path for path in own if not _named(path)]
    for path in own:
        with naming(path):
            path.unlink()
    if learner:
        with contextlib.suppress(OSError):
            folder.rmdir()
    return len(own)


def _named(path: Path) -> bool:
    with contextlib.suppress(EightcountError):
        return bool(take_file.about(path)[0])
    return False
