"""The buttons that edit the dance and split it into moves."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ...core import names
from ...core.steps import Steps
from ..operator import Job, Operator, file_fields, path_of
from . import is_authoring, marker_at, markers_of, teacher_of

_BLEND = FloatProperty(
    name="Blend", description="How long one passes into the other", unit="TIME_ABSOLUTE", default=0.5, min=0, max=5
)
_SPEED = FloatProperty(name="Speed", description="Times its present pace", default=1, min=0.1, max=10, step=5)
_SCOPE = EnumProperty(
    name="Apply To",
    items=[("MOVE", "This Move", "The one that the playhead is in"), ("ALL", "The Routine", "All of it")],
)


class Authoring(Operator):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return cls.needs(is_authoring(context), "Leave the lesson first") and cls.needs(
            context.mode in ("OBJECT", "POSE"), "Switch to Object or Pose Mode"
        )


class OnTeacher(Authoring):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(
            teacher_of(context), "Import a motion, or choose an animated armature"
        )


class _Asking(OnTeacher, Job):
    def invoke(self, context: Any, event: Any) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)


class EIGHTCOUNT_OT_append_clip(OnTeacher, Job):
    """Join another motion to the end of the dance, from where the teacher stands"""

    bl_idname, bl_label = "eightcount.append_clip", "Append a Clip"
    __annotations__ = file_fields(*names.SUFFIXES) | {
        "start": FloatProperty(
            name="From", description="Seconds into the clip", unit="TIME_ABSOLUTE", min=0, options={"SKIP_SAVE"}
        ),
        "end": FloatProperty(
            name="To",
            description="Seconds into the clip; 0 for its end",
            unit="TIME_ABSOLUTE",
            min=0,
            options={"SKIP_SAVE"},
        ),
        "speed": _SPEED,
        "mirrored": BoolProperty(name="Mirror", description="Dance it on the other side"),
        "blend": _BLEND,
        "turn": BoolProperty(
            name="Turn to Follow",
            description="Go on the way that the teacher ends up facing, not to the clip's own front",
        ),
    }

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.browse(context)

    def steps(self, context: Any) -> Steps[str]:
        from .. import files
        from . import clips

        clip = yield from files.reading(path_of(self.filepath))
        span = self.start, self.end or clip.motion.duration
        yield from clips.appending(context, clip, span, self.speed, self.mirrored, self.blend, self.turn)
        return f"Appended {clip.name}"


class EIGHTCOUNT_OT_trim(OnTeacher):
    """Have the routine start or end at the playhead. This only sets the scene's frame range, so nothing is lost"""

    bl_idname, bl_label = "eightcount.trim", "Trim"
    __annotations__ = {"edge": EnumProperty(name="Edge", items=[("start", "Start Here", ""), ("end", "End Here", "")])}

    def run(self, context: Any) -> str:
        setattr(context.scene, f"frame_{self.edge}", context.scene.frame_current)
        return ""


class EIGHTCOUNT_OT_mirror(_Asking):
    """Dance a move, or the whole routine, on the other side"""

    bl_idname, bl_label = "eightcount.mirror", "Mirror"
    __annotations__ = {"scope": _SCOPE, "blend": _BLEND}

    def steps(self, context: Any) -> Steps[str]:
        from . import clips

        yield from clips.mirroring(context, self.scope == "ALL", self.blend)
        return "Mirrored"


class EIGHTCOUNT_OT_retime(_Asking):
    """Make a move, or the whole routine, faster or slower, or fit it to a number of counts"""

    bl_idname, bl_label = "eightcount.retime", "Retime"
    __annotations__ = {
        "scope": _SCOPE,
        "speed": _SPEED,
        "counts": IntProperty(
            name="Or Fit to Counts", description="0 goes by the speed; this needs a tempo", min=0, max=2000
        ),
    }

    def steps(self, context: Any) -> Steps[str]:
        from . import clips

        speed = yield from clips.retiming(context, self.scope == "ALL", self.speed, self.counts)
        return f"Retimed to {speed:.0%} of its pace"


class EIGHTCOUNT_OT_cut_move(OnTeacher, Job):
    """Take the move that the playhead is in out of the dance, and join what is left"""

    bl_idname, bl_label = "eightcount.cut_move", "Cut Out"
    __annotations__ = {"blend": _BLEND}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(marker_at(context.scene), "Put the playhead in a move")

    def steps(self, context: Any) -> Steps[str]:
        from . import clips

        name = getattr(marker_at(context.scene), "name", "")
        yield from clips.cutting(context, self.blend)
        return f"Cut out {name}"


class EIGHTCOUNT_OT_propose_moves(_Asking):
    """Split the routine where the dancing changes, on the counts. This replaces the moves that there are"""

    bl_idname, bl_label = "eightcount.propose_moves", "Propose Moves"
    __annotations__ = {
        "number": IntProperty(
            name="Moves (0: Any)", description="How many; 0 for as many as are found", min=0, max=1000
        )
    }

    def steps(self, context: Any) -> Steps[str]:
        from ...core.segment import propose_moves
        from . import draft

        scene = context.scene
        motion = yield from draft.dancing(scene, teacher_of(context))
        moves = propose_moves(draft.outline(scene, motion), self.number or None)
        for marker in markers_of(scene):
            scene.timeline_markers.remove(marker)
        draft.add_moves(scene, moves, motion.duration)
        return f"Proposed {len(moves)} move{'s' * (len(moves) != 1)}"


class EIGHTCOUNT_OT_split(Authoring):
    """Start a new move at the playhead, on the nearest count"""

    bl_idname, bl_label = "eightcount.split", "Start a Move Here"

    def run(self, context: Any) -> str:
        from ...core.errors import EightcountError
        from . import draft

        scene = context.scene
        time = (scene.frame_current - scene.frame_start) / draft.frame_rate(scene)
        time = max(float(draft.counts_of(scene).nearest(time)), 0) if scene.eightcount_draft.tempo and time else time
        if any(abs(draft.start_of(scene, marker) - time) < 0.05 for marker in markers_of(scene)):
            raise EightcountError("A move starts here already")
        draft.place(scene, marker := scene.timeline_markers.new(f"Move {len(scene.timeline_markers) + 1}"), time)
        scene.frame_current, marker.select = marker.frame, False
        return ""


class EIGHTCOUNT_OT_merge(Authoring):
    """Remove this move's marker, so that the move before runs on. The dancing stays"""

    bl_idname, bl_label = "eightcount.merge", "Merge with the Move Before"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(marker_at(context.scene), "Put the playhead in a move")

    def run(self, context: Any) -> str:
        context.scene.timeline_markers.remove(marker_at(context.scene))
        return ""


class EIGHTCOUNT_OT_snap_moves(Authoring):
    """Start every move on its nearest count"""

    bl_idname, bl_label = "eightcount.snap_moves", "Snap to the Counts"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(context.scene.eightcount_draft.tempo, "Set a tempo first")

    def run(self, context: Any) -> str:
        from . import draft

        scene, counts = context.scene, draft.counts_of(context.scene)
        for marker in markers_of(scene):
            if marker.frame > scene.frame_start:
                draft.place(scene, marker, float(counts.nearest(draft.start_of(scene, marker))))
        return ""


CLASSES = (
    EIGHTCOUNT_OT_append_clip,
    EIGHTCOUNT_OT_trim,
    EIGHTCOUNT_OT_mirror,
    EIGHTCOUNT_OT_retime,
    EIGHTCOUNT_OT_cut_move,
    EIGHTCOUNT_OT_propose_moves,
    EIGHTCOUNT_OT_split,
    EIGHTCOUNT_OT_merge,
    EIGHTCOUNT_OT_snap_moves,
)
