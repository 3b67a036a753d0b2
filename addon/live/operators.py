"""The Practice panel's buttons."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import bpy

from ...core.errors import naming
from ...core.files import check_readable
from ...core.routine import Routine
from ...core.take import on_clock_of
from .. import files, live
from ..operators import Operator
from ..preferences import preferences
from . import studio


class _Practising(Operator):
    bl_options: ClassVar = {"UNDO"}


class EIGHTCOUNT_OT_practise(_Practising):
    """Start the bridge, and dance beside the teacher with a heatmap and a score"""

    bl_idname = "eightcount.practise"
    bl_label = "Start"

    @classmethod
    def poll(cls, context: Any) -> bool:
        chosen = context.scene.eightcount
        return cls.needs(chosen.learner or preferences().source != "replay", "Choose a recording")

    def run(self, context: Any) -> str:
        chosen, recording = context.scene.eightcount, None
        routine = files.read_routine(_path(chosen.routine)) if chosen.routine else _sample()
        if chosen.music:
            check_readable(path := _path(chosen.music))
            with naming(path):
                routine = replace(routine, music=path.read_bytes())
        if preferences().source == "replay":
            learner = files.read_routine(_path(chosen.learner))
            motion, chosen.mirrored = on_clock_of(routine, learner)
            recording = Routine(learner.name, motion)
        live.start(context, routine, recording)
        return f"Practising {routine.name}"


class EIGHTCOUNT_OT_try_sample(_Practising):
    """Watch a simulated learner dance the sample routine, with three mistakes"""

    bl_idname = "eightcount.try_sample"
    bl_label = "Try the Sample"

    def run(self, context: Any) -> str:
        from ...sample_scenes import first_steps

        routine, context.scene.eightcount.mirrored = _sample(), False
        live.start(context, routine, Routine(first_steps.LEARNER, first_steps.simulated_learner(routine.motion)))
        return f"Practising {routine.name}"


class EIGHTCOUNT_OT_stop(_Practising):
    """Stop the bridge and go back to your own scene"""

    bl_idname = "eightcount.stop"
    bl_label = "Stop"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(live.session or context.scene == studio.scene(), "Nothing is being practised")

    def run(self, context: Any) -> str:
        live.stop()
        studio.leave(context)
        return "Stopped"


class _Connected(Operator):
    bl_options: ClassVar = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(live.session and live.session.link.connected, "Press Start, and wait for the bridge")


class EIGHTCOUNT_OT_dance(_Connected):
    """Count in now, or pause"""

    bl_idname = "eightcount.dance"
    bl_label = "Dance"

    def run(self, context: Any) -> str:
        if live.session:
            live.session.dance()
        return ""


class EIGHTCOUNT_OT_calibrate(_Connected):
    """Measure the learner's body, and the delays of the sensor and the speakers, by twenty seconds of clapping"""

    bl_idname = "eightcount.calibrate"
    bl_label = "Calibrate"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(live.session and live.session.status.live, "This needs a sensor")

    def run(self, context: Any) -> str:
        if live.session:
            live.session.calibrate()
        return "Take your place"


def _path(text: str) -> Path:
    return Path(bpy.path.abspath(text))


def _sample() -> Routine:
    from ...sample_scenes import first_steps

    return first_steps.routine()


CLASSES = (
    EIGHTCOUNT_OT_practise,
    EIGHTCOUNT_OT_try_sample,
    EIGHTCOUNT_OT_stop,
    EIGHTCOUNT_OT_dance,
    EIGHTCOUNT_OT_calibrate,
)
