"""Long work as a generator: it yields the share that is done, and closing it cancels it."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")
Steps = Generator[float, None, T]


def finish(steps: Steps[T], progress: Callable[[float], object] = lambda share: None) -> T:
    with closing(steps):
        while True:
            try:
                progress(next(steps))
            except StopIteration as done:
                progress(1)
                return done.value


def part(steps: Steps[T], start: float, end: float) -> Steps[T]:
    """These steps as one stretch of a longer job."""
    with closing(steps):
        while True:
            try:
                yield start + (end - start) * next(steps)
            except StopIteration as done:
                return done.value
