"""Runs inside the windowed application: practises the sample as a user would, and prints what it saw."""

import importlib
import json
import time
import traceback

import bpy

live = importlib.import_module("bl_ext.user_default.eightcount.addon.live")
seen = {}


def window():
    return bpy.context.window_manager.windows[0]


def press(operator, **options):
    area = next(area for area in window().screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window(), area=area, region=area.regions[-1]):
        operator(**options)


def until(done):
    deadline = time.monotonic() + 40
    while not done():
        assert time.monotonic() < deadline, (live.session.fault, live.session.status)
        yield


def streaming():
    last = live.session.frame
    yield from until(lambda: live.session.frame is not last and not live.session.fault)


def walk():
    next(area for area in window().screen.areas if area.type == "VIEW_3D").spaces.active.show_region_ui = True
    press(bpy.ops.eightcount.try_sample)
    session = live.session
    yield from until(lambda: session.status.state == "playing" and window().screen.is_animation_playing)
    seen["counts in"] = session.link.position() < 0
    yield from until(lambda: session.link.position() > 2)
    gaps = []
    for _ in until(lambda: session.link.position() > 5):
        gaps.append(abs(live.studio.seconds(window().scene.frame_current) - session.link.position()))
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
    live.studio.avatar("learner").name = "Someone"
    press(bpy.ops.ed.undo_push)
    yield from streaming()
    press(bpy.ops.ed.undo)
    yield from streaming()

    press(bpy.ops.eightcount.stop)
    seen["stopped"] = [session.bridge.child.poll(), window().screen.is_animation_playing, window().scene.name]
    press(bpy.ops.eightcount.try_sample)
    yield from streaming()
    session = live.session
    press(bpy.ops.wm.read_homefile)
    yield
    seen["after opening a file"] = [session.bridge.child.poll(), live.session]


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
