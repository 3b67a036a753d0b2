"""The buttons for the music, the introduction, and the routine's file."""

from pathlib import Path
from typing import Any, ClassVar

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ...core.errors import naming
from ...core.steps import Steps
from .. import blobs, studio
from ..operator import Job, Saving, file_fields, path_of
from .clip_operators import Authoring, OnTeacher
from .properties import MUSIC

_HEADINGS = ("Origin", "Style", "What to watch")
_MOST_MEDIA_BYTES = 1 << 30


class _Adding(Authoring):
    bl_options: ClassVar = {"UNDO"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.browse(context)

    def run(self, context: Any) -> str:
        from ...core.files import check_readable

        check_readable(path := path_of(self.filepath), _MOST_MEDIA_BYTES)
        with naming(path):
            self.add(context, context.scene.eightcount_draft, path.read_bytes())
        return f"Added {path.name}"

    def add(self, context: Any, draft: Any, content: bytes) -> None:
        raise NotImplementedError


class EIGHTCOUNT_OT_add_music(_Adding):
    """Choose the routine's music. It is kept inside the .blend"""

    bl_idname, bl_label = "eightcount.add_music", "Add Music"
    __annotations__ = file_fields(".wav", ".mp3", ".ogg", ".opus", ".flac", ".m4a", ".aac", ".aif", ".aiff", ".wma")

    def add(self, context: Any, draft: Any, content: bytes) -> None:
        from ...core.media import sound
        from ..strips import add_sound

        sound.check(content)
        draft.zero = draft.music_frame if draft.music_name or draft.tempo else context.scene.frame_start
        add_sound(context.scene, MUSIC, content, draft.zero)
        draft.music_name = path_of(self.filepath).name
        if context.scene.sync_mode == "NONE":
            context.scene.sync_mode = "FRAME_DROP"


class EIGHTCOUNT_OT_add_picture(_Adding):
    """Choose a picture for this page"""

    bl_idname, bl_label = "eightcount.add_picture", "Add a Picture"
    __annotations__ = file_fields(".png", ".jpg", ".jpeg", ".webp")

    @classmethod
    def poll(cls, context: Any) -> bool:
        draft = context.scene.eightcount_draft
        return super().poll(context) and cls.needs(0 <= draft.page < len(draft.pages), "Add a page first")

    def add(self, context: Any, draft: Any, content: bytes) -> None:
        from ...core.media import pictures

        pictures.still(content)
        blobs.keep(draft.pages[draft.page], "picture", content)


class EIGHTCOUNT_OT_add_video(_Adding):
    """Choose a video of the routine being danced, for the learner to watch"""

    bl_idname, bl_label = "eightcount.add_video", "Add a Demonstration Video"
    __annotations__ = file_fields(".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".wmv")

    def add(self, context: Any, draft: Any, content: bytes) -> None:
        from ...core.media import pictures

        pictures.Player(content).close()
        blobs.keep(draft, "video", content)


class EIGHTCOUNT_OT_remove(Authoring):
    """Take this out of the routine"""

    bl_idname, bl_label = "eightcount.remove", "Remove"
    bl_options: ClassVar = {"UNDO", "INTERNAL"}
    __annotations__ = {
        "what": EnumProperty(items=[(word, word, "") for word in ("music", "video", "picture", "page", "change")]),
        "index": IntProperty(min=0),
    }

    def run(self, context: Any) -> str:
        from ..strips import remove_sound

        draft = context.scene.eightcount_draft
        if self.what == "music":
            draft.zero, draft.music_name = draft.music_frame, ""
            remove_sound(context.scene, MUSIC)
        elif self.what == "video":
            blobs.keep(draft, "video", b"")
        elif self.what == "change":
            draft.changes.remove(self.index)
        elif 0 <= draft.page < len(draft.pages):
            blobs.keep(draft.pages[draft.page], "picture", b"")
            if self.what == "page":
                draft.pages.remove(draft.page)
                draft.page = max(draft.page - 1, 0)
        return ""


class EIGHTCOUNT_OT_add_page(Authoring):
    """Add a page to the introduction"""

    bl_idname, bl_label = "eightcount.add_page", "Add a Page"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(
            len(context.scene.eightcount_draft.pages) < 100, "There may be 100 pages"
        )

    def run(self, context: Any) -> str:
        draft = context.scene.eightcount_draft
        heading = next((heading for heading in _HEADINGS if heading not in draft.pages), "More")
        draft.page = len(draft.pages)
        draft.pages.add().name = heading
        return ""


class EIGHTCOUNT_OT_find_counts(Authoring, Job):
    """Listen to the music for its tempo, any changes of tempo, and its first beat"""

    bl_idname, bl_label = "eightcount.find_counts", "Find the Counts"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(context.scene.eightcount_draft.music_name, "Add music first")

    def steps(self, context: Any) -> Steps[str]:
        from ...core.beats import find_counts
        from ...core.media import sound
        from . import draft

        scene = context.scene
        heard = draft.music_start(scene) + (scene.frame_end - scene.frame_start) / draft.frame_rate(scene)
        yield 0.0
        music = sound.passage(draft.music_of(scene), 1, max(heard + 10, 45))
        counts = find_counts(music, int(scene.eightcount_draft.bar))
        yield 0.99
        draft.set_counts(scene, counts, 0.0)
        return f"{counts.tempo:.1f} counts a minute. Play it, and check where count 1 falls"


class _Counted(Authoring):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and cls.needs(context.scene.eightcount_draft.tempo, "Set a tempo first")

    def playhead(self, context: Any) -> tuple[Any, float, float]:
        """The counts, the seconds of the one nearest the playhead, and the seconds into the music of time zero."""
        from . import draft

        scene, counts = context.scene, draft.counts_of(context.scene)
        time = (scene.frame_current - scene.frame_start) / draft.frame_rate(scene)
        return counts, float(counts.nearest(time)), draft.music_start(scene)


class EIGHTCOUNT_OT_scale_tempo(_Counted):
    """Count half or twice as fast"""

    bl_idname, bl_label = "eightcount.scale_tempo", "Scale the Tempo"
    __annotations__ = {"factor": FloatProperty(name="Factor", default=2, min=0.25, max=4)}

    def run(self, context: Any) -> str:
        draft = context.scene.eightcount_draft
        for owner in (draft, *draft.changes):
            owner.tempo *= self.factor
        return ""


class EIGHTCOUNT_OT_count_one(_Counted):
    """Make the beat nearest the playhead a count 1"""

    bl_idname, bl_label = "eightcount.count_one", "Count 1 Here"

    def run(self, context: Any) -> str:
        (counts, time, _), draft = self.playhead(context), context.scene.eightcount_draft
        draft.pickup = (draft.pickup + round(float(counts.beat_at(time)))) % counts.bar
        return ""


class EIGHTCOUNT_OT_change_tempo(_Counted):
    """Have a new tempo from the beat nearest the playhead"""

    bl_idname, bl_label = "eightcount.change_tempo", "Change Tempo Here"

    def run(self, context: Any) -> str:
        counts, time, start = self.playhead(context)
        change = context.scene.eightcount_draft.changes.add()
        change.time, change.tempo = start + time, 60 / counts.seconds_at(time)
        return ""


class EIGHTCOUNT_OT_export_routine(Saving, OnTeacher, Job):
    """Save the dance with its music, moves, introduction, video and avatar as one file for learners"""

    bl_idname, bl_label = "eightcount.export_routine", "Export the Routine"
    bl_options: ClassVar = {"UNDO"}
    suffixes = (".routine",)
    __annotations__ = file_fields(".routine") | {"check_existing": BoolProperty(default=True, options={"HIDDEN"})}

    def invoke(self, context: Any, event: Any) -> set[str]:
        from ...core.learners import file_name

        draft, folder = (
            context.scene.eightcount_draft,
            Path(bpy.data.filepath).parent if bpy.data.filepath else Path.home(),
        )
        return self.browse(context, draft.path or str(folder / f"{file_name(draft.name or 'Routine')}.routine"))

    def steps(self, context: Any) -> Steps[str]:
        from . import draft

        self.check(context)
        routine = yield from draft.exporting(context, path_of(self.filepath))
        return f"Exported {routine.name}, revision {routine.revision}"


class EIGHTCOUNT_OT_try_routine(OnTeacher, Job):
    """See the routine as a learner will, and review a class's homework on it"""

    bl_idname, bl_label = "eightcount.try_routine", "Open as a Lesson"
    bl_options: ClassVar = {"UNDO"}

    def steps(self, context: Any) -> Steps[str]:
        from . import draft

        routine = yield from draft.gathering(context)
        studio.open_lesson(context, routine, "LEARN" if routine.introduction else "WATCH")
        context.scene.eightcount.music = ""
        return ""


class EIGHTCOUNT_OT_edit_routine(Authoring, Job):
    """Open a routine file in a new scene, to change it"""

    bl_idname, bl_label = "eightcount.edit_routine", "Edit a Routine"
    bl_options: ClassVar = {"UNDO"}
    __annotations__ = file_fields(".routine")

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.browse(context)

    def steps(self, context: Any) -> Steps[str]:
        from .. import files
        from . import draft, screen

        routine = yield from files.reading(path := path_of(self.filepath))
        yield from draft.reopening(context, routine, path if path.suffix.lower() == ".routine" else Path())
        screen.face(context.window.scene.eightcount_draft.teacher)
        screen.reveal_tools()
        return f"Opened {routine.name}, revision {routine.revision}"


class EIGHTCOUNT_OT_show_tools(Authoring):
    """Show the choreographer's panels in the sidebar, and a timeline with room for the moves"""

    bl_idname, bl_label = "eightcount.show_tools", "Author a Routine"
    bl_options: ClassVar = set()

    def run(self, context: Any) -> str:
        from . import screen

        screen.reveal_tools()
        return ""


CLASSES = (
    EIGHTCOUNT_OT_add_music,
    EIGHTCOUNT_OT_add_picture,
    EIGHTCOUNT_OT_add_video,
    EIGHTCOUNT_OT_remove,
    EIGHTCOUNT_OT_add_page,
    EIGHTCOUNT_OT_find_counts,
    EIGHTCOUNT_OT_scale_tempo,
    EIGHTCOUNT_OT_count_one,
    EIGHTCOUNT_OT_change_tempo,
    EIGHTCOUNT_OT_export_routine,
    EIGHTCOUNT_OT_try_routine,
    EIGHTCOUNT_OT_edit_routine,
    EIGHTCOUNT_OT_show_tools,
)
