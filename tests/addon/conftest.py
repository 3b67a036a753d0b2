import bpy
import pytest

from eightcount import addon
from eightcount.addon import files, live
from eightcount.core.formats import write_routine
from eightcount.core.routine import Routine


@pytest.fixture(autouse=True)
def scene():
    addon.register()
    files.start_afresh()
    bpy.context.scene.render.fps = 30
    yield bpy.context.scene
    live.stop()


@pytest.fixture
def put(tmp_path):
    """Import a motion onto the active armature through the operator, and return the armature."""

    def put(motion, **options):
        write_routine(Routine("Dance", motion), tmp_path / "dance.routine")
        assert bpy.ops.eightcount.import_motion(filepath=str(tmp_path / "dance.routine"), **options) == {"FINISHED"}
        return bpy.context.object

    return put
