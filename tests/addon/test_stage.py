"""The video's pictures and the saved stage."""

from functools import cache

import bpy
import numpy as np
from numpy.testing import assert_allclose

from eightcount.addon.avatar import COLOUR
from eightcount.addon.stage import save_stage
from eightcount.addon.video import pictures
from eightcount.core import heat
from eightcount.core.scoring import score
from eightcount.core.stage import set_stage
from eightcount.sample_scenes import first_steps
from support import sample

MISTAKEN = [round(15 * (mistake.start + mistake.end)) for mistake in first_steps.MISTAKES]


@cache
def stage():
    take = first_steps.simulated_learner(sample().motion)
    return set_stage(sample(), take, "Learner", score(sample(), take))


def test_each_mistake_glows_on_the_learner_alone_and_the_playhead_moves():
    heads = []
    for frame, picture in zip([60, *MISTAKEN], pictures(stage(), [60, *MISTAKEN])):
        red, green, blue, _ = np.moveaxis(picture[70:560].astype(int), -1, 0)
        hot, cool, skin = (red > 150) & (red > blue + 70), blue > red + 70, (blue > 150) & (abs(green - blue) < 30)
        assert (hot[:, 640:].sum() > 300) == (frame in MISTAKEN)
        assert hot[:, :640].sum() == cool[:, :640].sum() == 0
        assert min(cool[:, 640:].sum(), skin[:, :640].sum()) > 5000
        heads.append(picture[640:690, :, :3].min((0, 2)).argmax())
    assert_allclose(heads, 62 + 1186 * np.array([60, *MISTAKEN]) / (len(stage()) - 1), atol=3)


def test_the_saved_stage_plays_its_motion_and_its_heat(tmp_path):
    save_stage(stage(), tmp_path / "stage.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "stage.blend"))
    scene, body = bpy.context.scene, stage().learner.body
    assert [marker.name for marker in scene.timeline_markers] == [move.name for move in sample().moves]
    assert (scene.frame_end, scene.render.fps) == (len(stage()), 30)
    for frame in MISTAKEN:
        scene.frame_set(frame + 1)
        for figure in (stage().teacher, stage().learner):
            bones, pose = bpy.data.objects[figure.name].pose.bones, figure.pose
            assert_allclose([bones[pose.rig.names[bone]].head for bone in pose.bones], pose.heads[frame], atol=1e-4)
        skin = bpy.data.objects["Learner skin"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        colours = np.array([point.color[:3] for point in skin.data.attributes[COLOUR].data])
        expected = heat.skin_colours(heat.heat_weights(body), stage().score.timeline.errors[frame])
        assert np.abs(colours - heat.linear(heat.inked(expected, body.ink))).mean() < 0.01
