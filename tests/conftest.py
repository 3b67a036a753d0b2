import os
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def nothing_left_open():
    """Blender's module hangs as it unloads while a driver in Python is open."""
    yield
    if bpy := sys.modules.get("bpy"):
        bpy.ops.wm.read_homefile(use_empty=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("EIGHTCOUNT_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped, which this run does not allow: {report.longrepr}"
    return report
