import bpy
import pytest

from eightcount import addon
from eightcount.addon import files, studio
from eightcount.addon.preferences import preferences
from eightcount.core.formats import write_routine
from eightcount.core.routine import Routine
from trackers import free_udp_port


@pytest.fixture(autouse=True)
def scene():
    addon.register()
    files.start_afresh()
    bpy.context.scene.render.fps = 30
    yield bpy.context.scene
    studio.close()


@pytest.fixture(autouse=True)
def machine(scene, tmp_path):
    chosen = preferences()
    for name in chosen.__annotations__:
        chosen.property_unset(name)
    chosen.takes, chosen.source, chosen.vmc_port = str(tmp_path / "takes"), "vmc", free_udp_port()
    return chosen


@pytest.fixture
def put(tmp_path):
    """Import a motion onto the active armature through the operator, and return the armature."""

    def put(motion, **options):
        write_routine(Routine("Dance", motion), tmp_path / "dance.routine")
        assert bpy.ops.eightcount.import_motion(filepath=str(tmp_path / "dance.routine"), **options) == {"FINISHED"}
        return bpy.context.object

    return put
