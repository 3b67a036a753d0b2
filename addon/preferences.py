"""What belongs to this machine: its sensor, its delays, and its folders. None of it travels in a .blend."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..core.names import DEFAULT_PORT, LOOPBACK, VMC_PORT

_PACKAGE = __name__.rsplit(".", 2)[0]
_TAKES = Path.home() / "Eightcount takes"
SOURCES = (
    ("webcam", "Webcam", "An ordinary camera. No picture is stored, and none leaves this machine", 4),
    ("kinect", "Azure Kinect", "An Azure Kinect or Femto Bolt on this machine", 0),
    ("vmc", "Tracker (VMC)", "A phone or other tracker that sends the Virtual Motion Capture protocol", 1),
    ("replay", "Recording", "A take, a video or any motion file, in the learner's place", 2),
    ("bridge", "Running Bridge", "A bridge that was started elsewhere, on this machine or another", 3),
)


def _known_learners(self: Any, context: Any, typed: str) -> list[str]:
    from ..core.learners import learners

    return learners(takes_folder())


def _typed_in(self: Any, context: Any) -> None:
    self.calibrated_for = self.source


class EightcountPreferences(bpy.types.AddonPreferences):
    bl_idname = _PACKAGE
    __annotations__ = {
        "source": EnumProperty(
            name="Sensor", description="Where the learner's movement comes from", items=SOURCES, default="webcam"
        ),
        "learner": StringProperty(
            name="Name", description="Who is dancing. Each name has its own takes", maxlen=60, search=_known_learners
        ),
        "camera": StringProperty(name="Camera", description="Its number or name; leave empty for the first"),
        "takes": StringProperty(
            name="Takes",
            description="Every run is saved here as it is danced",
            subtype="DIR_PATH",
            default=str(_TAKES),
        ),
        "delay": FloatProperty(
            name="Sensor Delay", description="Seconds by which the sensor lags", min=0, max=1, step=1, update=_typed_in
        ),
        "sound_delay": FloatProperty(
            name="Sound Delay", description="Seconds by which the speakers lag", min=0, max=1, step=1
        ),
        "calibrated_for": StringProperty(options={"HIDDEN"}),
        "vmc_port": IntProperty(
            name="VMC Port", description="The port that the tracker sends to", default=VMC_PORT, min=1, max=65535
        ),
        "vmc_network": BoolProperty(
            name="From a Phone",
            description="Receive from this network too. VMC is not encrypted, so use a network that you trust",
        ),
        "host": StringProperty(name="Address", description="Of the machine that runs the bridge", default=LOOPBACK),
        "port": IntProperty(name="Port", description="The bridge's --port", default=DEFAULT_PORT, min=1, max=65534),
        "key": StringProperty(name="Key", description="The file that the bridge's --key wrote", subtype="FILE_PATH"),
        "program": StringProperty(
            name="Eightcount Command",
            description="An installed eightcount, which the Kinect needs; leave empty to have it found",
            subtype="FILE_PATH",
        ),
        "pose_models": StringProperty(
            name="Pose Model",
            description="A folder with the camera's pose model; leave empty for our own",
            subtype="DIR_PATH",
        ),
        "k4a": StringProperty(
            name="Sensor Library",
            description="k4a, or the Femto Bolt's replacement; leave empty for the usual place",
            subtype="FILE_PATH",
        ),
        "k4abt": StringProperty(
            name="Body Tracking Library", description="k4abt; leave empty for the usual place", subtype="FILE_PATH"
        ),
    }

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        for name in ("takes", "vmc_port", "pose_models", "program", "k4a", "k4abt"):
            self.layout.prop(self, name)


@contextmanager
def models_folder() -> Iterator[None]:
    """Meanwhile this process, and any that it starts, takes the pose model from the folder that was chosen."""
    from ..vision.weights import CHOSEN_FOLDER

    before, chosen = os.environ.get(CHOSEN_FOLDER, ""), preferences().pose_models
    os.environ[CHOSEN_FOLDER] = bpy.path.abspath(chosen) if chosen else before
    try:
        yield
    finally:
        os.environ[CHOSEN_FOLDER] = before


def takes_folder() -> Path:
    return Path(bpy.path.abspath(preferences().takes)) if preferences().takes else _TAKES


def preferences() -> Any:
    addons = bpy.context.preferences.addons
    # Imported as a module, and not enabled as an add-on, it has no entry yet.
    if _PACKAGE not in addons:
        addons.new().module = _PACKAGE
    return addons[_PACKAGE].preferences
