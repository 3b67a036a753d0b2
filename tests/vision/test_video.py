"""Videos of a simulated learner, stored as phones store them, and the public recordings of real people."""

import json
import subprocess
import sys
from dataclasses import replace

import av
import numpy as np
import pytest

from eightcount import vision
from eightcount.core import formats, vec
from eightcount.core import skeleton as sk
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.core.formats import take_file
from eightcount.core.media import sound
from eightcount.core.scoring import Settings, score
from eightcount.core.simulate import retimed
from eightcount.core.steps import finish
from eightcount.core.take import Take, matched
from eightcount.vision import video, weights
from eightcount.vision.blazepose import PoseModel
from eightcount.vision.extra import Image
from eightcount.vision.keypoints import BODY
from eightcount.vision.people import Crowd
from eightcount.vision.watching import watching
from filming import Dressed, film, room, shot_of, write_video
from scenes import actor, lesson, passage, pictures, shot
from support import command, dance, limb_errors, recorded, recording, sample


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("clips") / "plain.mp4", pictures())


@pytest.fixture(scope="module")
def learner(clip):
    return vision.read(clip).motion


def test_a_perfect_copy_scores_well_and_another_passage_badly(learner):
    result = score(passage(), learner)
    assert result.total >= 85
    assert not result.mirrored
    assert score(dance(12, 15), learner).total <= 30


def test_the_body_stands_upright_on_the_floor_with_bones_of_one_length(learner):
    assert np.nanmean(limb_errors(learner.positions, passage().positions)) < 14
    assert np.nanstd(sk.bone_lengths(learner.positions)[:, np.r_[sk.MIDDLE, sk.LOWER]], 0).max() < 1e-6
    assert np.nanmin(learner.positions[:, sk.TOES, 2], 1) == pytest.approx(0.03, abs=0.06)


def test_travel_and_a_jump_are_recovered(tmp_path):
    motion = retimed(sample().motion, lambda t: 0 * t, 2.0)
    t = motion.times
    path = np.c_[0.6 * t, -0.4 * t, np.maximum(0.3 - 4.9 * (t - 1) ** 2, 0)]
    motion = replace(motion, positions=motion.positions + path[:, None])
    frames = film(shot_of(motion, size=(640, 360)), [Dressed(motion, np.random.default_rng(3))], len(t))
    hips = sk.centre(vision.read(write_video(tmp_path / "a.mp4", frames)).motion.positions, sk.HIPS)
    assert hips[-1] - hips[0] == pytest.approx(path[-1], abs=0.3)
    assert hips[:, 2] - np.median(hips[:, 2]) == pytest.approx(path[:, 2], abs=0.07)


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_the_picture_is_turned_upright_and_a_marked_selfie_is_turned_back(degrees, flipped, tmp_path):
    upright = pictures()[40]
    path = write_video(tmp_path / "a.mov", [np.rot90(upright, -degrees // 90)], rotation=degrees, flipped=flipped)
    for selfie, wanted in ((None, upright), (not flipped, upright[:, ::-1])):
        with video.opened(path, selfie) as opened:
            found = np.asarray(opened.picture(next(opened.frames())[1]))[..., :3]
        assert np.abs(found.astype(int) - wanted).mean() < 3


def test_ten_bit_hevc_on_its_side_at_a_varying_rate_keeps_its_times(learner, tmp_path):
    kept = np.r_[0:10, 10:60:5, 60:91:2]
    frames = [np.rot90(pictures()[frame]) for frame in kept]
    path = write_video(tmp_path / "IMG_1.MOV", frames, kept / 30, "libx265", -90, pixels="yuv420p10le")
    motion = vision.read(path).motion
    assert motion.times == pytest.approx(kept / 30, abs=1e-3)
    assert score(passage(), motion).total == pytest.approx(score(passage(), learner).total, abs=6)


def test_an_unmarked_selfie_is_scored_in_mirror_image_unless_it_is_declared(tmp_path):
    path = write_video(tmp_path / "a.mp4", [picture[:, ::-1] for picture in pictures()[::5]], np.arange(19) / 6)
    for selfie in (None, True):
        result = score(passage(), vision.read(path, Options(selfie=selfie)).motion)
        assert (result.mirrored, result.total > 80) == (not selfie, True)


def test_the_dancer_is_followed_past_someone_larger_who_stands_still_and_someone_who_crosses(tmp_path):
    still = retimed(sample().motion, lambda t: 0 * t, 3.0)
    crossing = replace(
        still, positions=still.positions + np.outer(1.1 * still.times - 2.2, vec.X)[:, None] + 0.9 * vec.Y
    )
    others = [
        Dressed(m, np.random.default_rng(seed)) for m, seed in ((still.moved(shift=(1.2, -0.2, 0)), 1), (crossing, 6))
    ]
    found = vision.read(
        write_video(tmp_path / "a.mp4", film(shot(), [actor(), *others], 91, step=2), np.arange(46) / 15)
    )
    assert score(passage(), found.motion).total > 80
    assert "followed person" in vision.warnings(found)[0]


def test_an_empty_room_is_hardly_searched_and_whoever_enters_is_found():
    class Counting(PoseModel):
        detections = 0

        def detect(self, picture, region):
            self.detections += 1
            return super().detect(picture, region)

    crowd, random = Crowd(model := Counting()), np.random.default_rng(0)
    rooms = [
        Image.fromarray((room(shot())[..., :3] + random.normal(0, 4, (360, 640, 3))).clip(0, 255).astype("u1"))
        for _ in range(3)
    ]
    assert not any(crowd.see(frame / 30, rooms[frame % 3]) for frame in range(80))
    assert model.detections < 10
    assert any(crowd.see(2.7 + frame / 30, Image.fromarray(pictures()[frame])) for frame in range(3))


def test_nobody_and_half_a_body_get_plain_messages(tmp_path):
    empty = write_video(tmp_path / "empty.mp4", [room(shot())[..., :3]] * 10)
    with pytest.raises(EightcountError, match=r"empty\.mp4: nobody is in view"):
        vision.read(empty)
    found = vision.read(write_video(tmp_path / "half.mp4", [picture[:190] for picture in pictures()[:10]]))
    assert "only half of the body" in vision.warnings(found)[0]
    assert score(passage(), found.motion).joints["left_knee"] is None


def test_a_video_is_synchronised_by_its_music_so_that_a_late_dancer_is_late(tmp_path):
    routine, random = (
        replace(lesson(), music=recording("media/Kevin_MacLeod_-_Vibe_Ace.ogg").read_bytes(), music_start=20.0),
        np.random.default_rng(0),
    )
    heard = sound.decode(routine.music, 1.0, 3.4, 20.0 - 0.1).mean(1)
    heard += 0.5 * np.roll(heard, 1500) + random.normal(0, heard.std(), len(heard))
    path = write_video(tmp_path / "a.mp4", [pictures()[0]] * 4 + pictures()[::3], np.arange(35) / 10, sound=heard)
    take = vision.read(path, routine=routine)
    assert take.lead == pytest.approx(0.1, abs=0.03)
    assert score(*matched(routine, take, Settings())).moves[0].late_ms == pytest.approx(300, abs=80)
    other = vision.read(path, routine=replace(routine, motion=dance(12, 15), music=sample().music))
    assert not isinstance(other, Take)
    # Whatever the teacher does, the learner is read the same.
    assert np.array_equal(other.motion.positions, take.motion.positions, equal_nan=True)


def test_reading_reports_its_progress_and_can_be_given_up(clip):
    work = vision.reading(clip)
    shares = [next(work) for _ in range(10)]
    work.close()
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] < 0.2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda clip: b"", "is empty"),
        (lambda clip: clip.read_bytes()[:9000], "damaged or cut off"),
    ],
)
def test_a_file_that_is_no_video_is_named(content, words, clip):
    (path := clip.with_name("bad.mp4")).write_bytes(content(clip))
    with pytest.raises(EightcountError, match=rf"bad\.mp4: .*{words}"):
        vision.read(path)


def test_a_video_that_breaks_off_is_read_as_far_as_it_goes(tmp_path):
    whole = write_video(tmp_path / "a.mkv", pictures()[::4], np.arange(23) / 7.5).read_bytes()
    (path := tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    found = vision.read(path)
    assert 0.2 < found.motion.duration < 2
    assert "cut off after" in vision.warnings(found)[0]


def test_a_missing_or_altered_model_is_refused(clip, tmp_path, monkeypatch):
    monkeypatch.setenv(weights.CHOSEN_FOLDER, str(tmp_path))
    with pytest.raises(EightcountError, match="eightcount pose-model"):
        vision.read(clip)
    (tmp_path / weights.DETECTOR).write_bytes((weights.FOLDER / weights.DETECTOR).read_bytes() + b" ")
    with pytest.raises(EightcountError, match="damaged"):
        vision.read(clip)


@pytest.mark.parametrize("package", ["ai_edge_litert", "PIL"])
def test_without_the_extra_a_video_names_it_and_keypoints_are_still_read(package, clip):
    script = f"""
import sys
sys.modules[{package!r}] = None
from eightcount.cli import main
from eightcount.vision import calibration, recording, several
sys.exit(main(sys.argv[1:]))
"""
    line = [sys.executable, "-c", script, "convert", clip, clip.with_suffix(".csv")]
    errors = subprocess.run(line, capture_output=True, text=True).stderr
    assert (errors.count("\n"), errors.endswith('pip install "eightcount[camera]"\n')) == (1, True)


def test_joints_in_plain_view_are_clear_and_those_behind_something_are_less_so(tmp_path):
    covered, x = pictures()[0].copy(), int(shot().pixels(passage().positions[0, sk.SHOULDERS[0]])[0])
    covered[:, x:] = 128
    plain, hidden = (
        finish(watching(write_video(tmp_path / "a.mp4", [picture] * 2))).seen.clarity[-1]
        for picture in (pictures()[0], covered)
    )
    assert plain[BODY].min() > 0.5
    assert hidden[sk.WRISTS[0]] < plain[sk.WRISTS[0]] - 0.1


def test_the_commands_take_a_video_and_store_no_picture_unless_asked(tmp_path):
    path = write_video(tmp_path / "Zoë 舞.mp4", pictures()[::5], np.arange(19) / 6)
    formats.write_routine(lesson(), tmp_path / "a.routine")
    done = command("score", path.name, "a.routine", "--json", cwd=tmp_path)
    assert (json.loads(done.stdout)[0]["total"] > 80, done.stderr) == (True, "")
    assert sorted(file.name for file in tmp_path.iterdir()) == [path.name, "a.routine"]
    assert command("skeleton", path, "-o", tmp_path / "舞 b.mp4").returncode == 0
    with av.open(str(tmp_path / "舞 b.mp4")) as drawn:
        last = list(drawn.decode(video=0))[-1].to_ndarray(format="rgb24").astype(int)
    knee = shot().pixels(passage().positions[-1, sk.KNEES[0]]).astype(int)
    assert (last - pictures()[-1])[knee[1] - 12 : knee[1] + 12, knee[0] - 12 : knee[0] + 12].max() > 100


def test_it_opens_no_socket_and_needs_neither_blender_nor_torch(tmp_path):
    script = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit(event))
from eightcount import vision
assert "numpy" not in sys.modules
vision.read(sys.argv[1])
assert not {"bpy", "torch", "mediapipe"} & sys.modules.keys()
"""
    done = subprocess.run(
        [sys.executable, "-c", script, write_video(tmp_path / "a.mp4", pictures()[:3])], capture_output=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", ["cam01", "cam03"])
def test_a_real_person_from_one_tilted_camera_matches_four_cameras(name):
    motion = vision.read(recording(f"multicam/pose2sim/videos/{name}.mp4")).motion
    assert score(recorded("multicam/pose2sim/Balancing_for_IK.trc"), motion).total >= 70


def test_a_teachers_video_brings_its_sound_and_a_mirrored_learner_stays_so_in_a_saved_take(tmp_path):
    music, frames = sound.decode(sample().music, 1.0, 6).mean(1), pictures()[::3]
    teacher = vision.read(write_video(tmp_path / "a.mp4", frames, np.arange(31) / 10, sound=music[44100:]))
    mirrored = [picture[:, ::-1] for picture in frames[:1] * 5 + frames]
    take = vision.read(
        write_video(tmp_path / "b.mp4", mirrored, np.arange(36) / 10, sound=music[22050:]), None, teacher
    )
    assert take.lead == pytest.approx(0.5, abs=0.035)
    saved = take_file.decode(take_file.encode(teacher, take, ""), "")
    result = score(*matched(teacher, saved, Settings()))
    assert (result.mirrored, result.total > 85) == (True, True)


def test_a_camera_on_its_side_that_does_not_say_so_is_stood_up(tmp_path):
    path = write_video(tmp_path / "a.mp4", [np.rot90(picture) for picture in pictures()[:10]])
    p = vision.read(path).motion.positions
    assert np.nanmean(p[:, sk.HEAD, 2]) > 1.4


def test_a_learner_who_starts_at_the_camera_and_walks_back_is_followed_all_the_way():
    motion = retimed(passage(), lambda t: 0 * t, 2.0, 20)
    near = shot().place[1] + 0.75 - motion.positions[0, sk.PELVIS, 1]
    steps = np.outer(np.interp(motion.times, (0.3, 2), (near, 0)), vec.Y)
    walker = Dressed(replace(motion, positions=motion.positions + steps[:, None]), np.random.default_rng(8))
    crowd, followed = Crowd(PoseModel()), []
    for time, picture in zip(motion.times, film(shot(), [walker], len(motion))):
        seen = crowd.see(time, Image.fromarray(picture), held=True)
        followed.append(crowd.learner in seen)
    assert all(followed[-10:])
    assert np.mean(followed) > 0.7
