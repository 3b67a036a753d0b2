import atexit
import os
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


_outcome = []


def pytest_sessionfinish(exitstatus):
    _outcome.append(int(exitstatus))


@atexit.register
def _leave_before_blender_does():
    """After the whole suite in one process, Blender's module hangs as it unloads."""
    if _outcome and "bpy" in sys.modules:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(_outcome[-1])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("EIGHTCOUNT_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped, which this run does not allow: {report.longrepr}"
    return report
