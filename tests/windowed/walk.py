"""Runs inside the windowed application: walks the learner's path and the choreographer's, and prints what it saw."""

import importlib
import json
import time
import traceback
from pathlib import Path

import bpy

PACKAGE = "bl_ext.user_default.eightcount"
addon, scene = (importlib.import_module(f"{PACKAGE}.{name}") for name in ("addon", "addon.studio.scene"))
live, studio, ops = addon.live, addon.studio, bpy.ops.eightcount
seen = {}


def window():
    return bpy.context.window_manager.windows[0]


def press(operator, *how, **options):
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window(), area=area, region=area.regions[-1]):
        operator(*how, **options)


def until(done):
    deadline = time.monotonic() + 90
    while not done():
        assert time.monotonic() < deadline, live.session and (live.session.fault, live.session.status)
        yield


def streaming():
    last = live.session.frame
    yield from until(lambda: live.session.frame is not last and not live.session.fault)


def drawn():
    """Long enough for every panel on show to be drawn."""
    for _ in range(6):
        addon.operator.redraw()
        yield


def job(operator, **options):
    """As from its button, with the file or the dialogue already answered."""
    press(operator, "INVOKE_DEFAULT" if "filepath" in options else "EXEC_DEFAULT", **options)
    yield from until(lambda: not addon.operator.running)
    yield from drawn()


def click(x, y):
    for kind, value in (("MOUSEMOVE", "NOTHING"), ("LEFTMOUSE", "PRESS"), ("LEFTMOUSE", "RELEASE")):
        window().event_simulate(kind, value, x=x, y=y)
        yield from drawn()


def unfold_every_panel():
    panels = [cls for cls in addon._CLASSES if issubclass(cls, bpy.types.Panel)]
    for cls in reversed(panels):
        bpy.utils.unregister_class(cls)
    for cls in panels:
        cls.bl_options = getattr(cls, "bl_options", set()) - {"DEFAULT_CLOSED"}
        bpy.utils.register_class(cls)


def sample():
    press(ops.try_sample)
    session = live.session
    yield from until(lambda: session.status.state == "playing" and window().screen.is_animation_playing)
    seen["counts in"] = session.link.position() < 0
    yield from until(lambda: session.link.position() > 2)
    gaps = []
    for _ in until(lambda: session.link.position() > 5):
        gaps.append(abs(scene.seconds(window().scene.frame_current) - session.link.position()))
        # Blender held up for a second must neither lose the beat nor start a new take.
        time.sleep(1 if len(gaps) == 2 else 0)
        yield
    strips = window().scene.sequence_editor
    seen["sounds"] = sorted((strips.strips if hasattr(strips, "strips") else strips.sequences).keys())
    seen["both run"] = window().screen.is_animation_playing and session.frame.position > 3
    seen["one clock"], seen["one run"] = min(gaps) < 0.07, session.status.run == 1

    press(bpy.ops.screen.animation_play)
    yield from until(lambda: session.status.state == "paused")
    press(bpy.ops.screen.animation_play)
    yield from until(lambda: session.status.state == "playing" and session.status.grades[0])
    seen["first grade"] = session.status.grades[0]

    press(bpy.ops.ed.undo_push)
    scene.avatar("learner").name = "Someone"
    press(bpy.ops.ed.undo_push)
    yield from streaming()
    press(bpy.ops.ed.undo)
    yield from streaming()

    (area,) = window().screen.areas
    sidebar = next(region for region in area.regions if region.type == "UI")
    seen["workspace"] = [window().workspace.name, sidebar.active_panel_category, area.spaces.active.show_region_toolbar]

    press(ops.stop)
    yield from until(lambda: "Lesson" not in bpy.data.workspaces)
    seen["stopped"] = [session.bridge.child.poll(), window().screen.is_animation_playing, window().scene.name]


def choreographer(here):
    press(ops.show_tools)
    yield from drawn()
    press(bpy.ops.wm.drop_import_file, "INVOKE_DEFAULT", directory=str(here), files=[{"name": "first.bvh"}])
    yield from until(lambda: window().scene.eightcount_draft.teacher and not addon.operator.running)
    yield from job(ops.append_clip, filepath=str(here / "second.bvh"))
    yield from job(ops.add_music, filepath=str(here / "music.wav"))
    yield from job(ops.find_counts)
    yield from job(ops.propose_moves, number=2)
    for marker, name in zip(
        sorted(window().scene.timeline_markers, key=lambda marker: marker.frame), ("Rise", "Reach")
    ):
        marker.name, marker.eightcount.cue = name, f"{name} now"
    press(ops.add_page)
    window().scene.eightcount_draft.pages[0].text = "A study"
    yield from job(ops.add_picture, filepath=str(here / "picture.png"))
    yield from job(ops.add_video, filepath=str(here / "demonstration.mp4"))
    yield from job(ops.export_routine, filepath=str(here / "Study.routine"))


def learner(here):
    yield from job(ops.open_lesson, filepath=str(here / "Study.routine"))
    chosen, lesson, machine = (
        window().scene.eightcount,
        studio.lesson,
        bpy.context.preferences.addons[PACKAGE].preferences,
    )
    yield from until(lambda: len(window().screen.areas) == 1)
    yield from drawn()
    press(ops.turn_page, page=1)
    yield from drawn()
    chosen.show, chosen.view, chosen.passage = "AVATAR", "MIRROR", "2"
    yield from drawn()
    press(ops.play)
    yield from until(lambda: lesson.time > lesson.bounds[0] + 0.2)
    yield from until(lambda: not window().screen.is_animation_playing)
    seen["watched to the end of the move"] = abs(lesson.time - lesson.bounds[1]) < 0.05

    machine.takes, machine.learner, machine.source = str(here / "takes"), "Zoë", "replay"
    chosen.mode, chosen.passage, chosen.layout, chosen.learner = "PRACTISE", "0", "GHOST", str(here / "learner.csv")
    yield from job(ops.practise)
    yield from until(lambda: live.session.status.final)
    seen["advice"] = live.session.status.advice[0].split(": ")[1][:26]
    chosen.mode = "REVIEW"
    yield from until(lambda: lesson.review.take and lesson.timeline)
    yield from drawn()
    main = window().screen.areas[0].regions[-1]
    yield from click(main.x + round(float(lesson.timeline.x(3.0))), main.y + 30)
    seen["clicked to"] = round(lesson.time, 1)
    yield from job(ops.hand_in, filepath=str(here / "class/zoe.take"))


def teacher(here):
    chosen, lesson = window().scene.eightcount, studio.lesson
    chosen.whose, chosen.folder = "CLASS", str(here / "class")
    yield from until(lambda: lesson.review.take and lesson.review.path.name == "zoe.take")
    press(ops.comment, text="Longer arm")
    press(ops.grade, move=1, grade="C")
    yield from job(ops.report, filepath=str(here / "report.html"))
    press(ops.render_video, "INVOKE_DEFAULT", filepath=str(here / "cancelled.mp4"))
    yield from until(lambda: addon.operator.running[0].share > 0)
    window().event_simulate("ESC", "PRESS")
    yield from until(lambda: not addon.operator.running)
    yield from job(ops.render_video, filepath=str(here / "zoe.mp4"), ending=False)

    press(bpy.ops.wm.save_as_mainfile, filepath=str(here / "saved.blend"))
    press(ops.drill)
    yield from until(lambda: live.session and live.session.frame)
    session = live.session
    press(bpy.ops.wm.open_mainfile, filepath=str(here / "saved.blend"))
    yield from until(lambda: studio.lesson and studio.lesson.review.take)
    seen["after opening a file"] = [session.bridge.child.poll(), live.session, studio.lesson.review.take.comments[0][1]]


def walk():
    # Any event puts the splash screen away.
    yield from click(5, 5)
    unfold_every_panel()
    yield from sample()
    for path in (choreographer, learner, teacher):
        yield from path(Path.cwd())


def step(steps=walk()):  # noqa: B008
    try:
        next(steps)
        return 0.03
    except StopIteration:
        print("SEEN", json.dumps(seen), flush=True)
    except Exception:
        traceback.print_exc()
    bpy.ops.wm.quit_blender()


bpy.app.timers.register(step, first_interval=1, persistent=True)
