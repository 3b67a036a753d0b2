"""The Practise panel's buttons."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import bpy

from ...core.errors import naming
from ...core.steps import Steps
from ...sample_scenes import lesson
from .. import live, studio
from ..operator import Job, Operator, path_of
from ..preferences import preferences, takes_folder


class EIGHTCOUNT_OT_practise(Job):
    """Switch the sensor on, and dance beside the teacher with a heatmap and a score"""

    bl_idname, bl_label = "eightcount.practise", "Start"
    bl_options: ClassVar = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(context.scene.eightcount.learner or preferences().source != "replay", "Choose a recording")

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.execute(context)

    def steps(self, context: Any) -> Steps[str]:
        from ... import vision
        from ...core import learners
        from ...core.files import check_readable
        from ...core.routine import Routine
        from ...core.take import on_clock_of, playback_of
        from .. import files

        chosen, recording, kept = context.scene.eightcount, None, None
        if studio.lesson and studio.is_on_show(context):
            routine = studio.lesson.routine
        else:
            routine = (yield from files.reading(path_of(chosen.routine))) if chosen.routine else lesson("first_steps")
        if chosen.music:
            check_readable(path := path_of(chosen.music))
            with naming(path):
                routine = (
                    routine
                    if (music := path.read_bytes()) == routine.music
                    else replace(routine, music=music, music_start=0)
                )
        if preferences().source == "replay":
            learner = yield from files.reading(path := path_of(chosen.learner), routine=routine)
            motion, chosen.mirrored = on_clock_of(routine, learner)
            recording = Routine(learner.name, motion)
            kept = (
                path
                if playback_of(routine, learner) and path.suffix.lower() == ".take"
                else learners.keep(takes_folder(), preferences().learner, routine, learner)
            )
            for warning in vision.warnings(learner):
                self.report({"WARNING"}, warning)
        live.start(context, routine, recording, kept)
        return f"Practising {routine.name}"


class EIGHTCOUNT_OT_try_sample(Operator):
    """Watch a simulated learner practise the sample routine, with three mistakes"""

    bl_idname, bl_label = "eightcount.try_sample", "Try the Sample"
    bl_options: ClassVar = {"UNDO"}

    def run(self, context: Any) -> str:
        from ...core.learners import keep
        from ...core.routine import Routine
        from ...sample_scenes import first_steps

        routine, context.scene.eightcount.mirrored = first_steps.routine(), False
        learner = Routine(first_steps.LEARNER, first_steps.simulated_learner(routine.motion))
        # The take is nobody's, so it lasts only as long as Blender runs.
        live.start(context, routine, learner, keep(Path(bpy.app.tempdir), learner.name, routine, learner))
        return f"Practising {routine.name}"


class _Connected(Operator):
    bl_options: ClassVar = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(live.session and live.session.link.connected, "Press Start, and wait for the bridge")


class EIGHTCOUNT_OT_dance(_Connected):
    """Count in now, or pause"""

    bl_idname, bl_label = "eightcount.dance", "Dance"

    def run(self, context: Any) -> str:
        if live.session:
            live.session.dance()
        return ""


class EIGHTCOUNT_OT_finish(Operator):
    """Switch the sensor off. What you have danced is kept"""

    bl_idname, bl_label = "eightcount.finish", "Stop"
    bl_options: ClassVar = set()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(live.session, "Nothing is being practised")

    def run(self, context: Any) -> str:
        live.stop()
        return ""


class EIGHTCOUNT_OT_calibrate(_Connected):
    """Measure the learner's body, and the delays of the sensor and the speakers, by twenty seconds of clapping"""

    bl_idname, bl_label = "eightcount.calibrate", "Calibrate"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(live.session and live.session.status.live, "This needs a sensor")

    def run(self, context: Any) -> str:
        if live.session:
            live.session.calibrate()
        return "Take your place"


CLASSES = (
    EIGHTCOUNT_OT_practise,
    EIGHTCOUNT_OT_try_sample,
    EIGHTCOUNT_OT_dance,
    EIGHTCOUNT_OT_finish,
    EIGHTCOUNT_OT_calibrate,
)
