"""The cameras' files as people save them, damaged, and beyond the limits. FUZZ sets the examples."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount import vision
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.core.scoring import score
from eightcount.core.steps import finish
from eightcount.vision import calibration, hearing, openpose, several, uncertainty, video
from filming import write_video
from fuzz import WORDS, fuzzing
from scenes import as_toml, keypoints, passage, ring, write_openpose

WORDS += ["null", "true", "[]", "{}", '"1"', "0.5", "99999"]
CAMERAS, CONTROL = ring(2), np.random.default_rng(0).uniform((-1, -1, 0), (1, 1, 2), (7, 3)).round(3)
PICTURES = [np.full((32, 48, 3), 20 * shade, np.uint8) for shade in range(8)]


def rows(values, header=None):
    return "\n".join([header] * bool(header) + [",".join(f"{x:.8g}" for x in row) for row in values])


def frames_of(pixels):
    return [{"people": [{"pose_keypoints_2d": np.insert(p, 2, 0.8, 1).round(2).ravel().tolist()}]} for p in pixels]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """A file of each kind, for each of two cameras."""
    folder = tmp_path_factory.mktemp("clean") / "Zoë's 舞蹈 class [1] 100%"
    folder.mkdir()
    points, titles = keypoints(passage().positions[:4], "COCO-17"), [f"p{n}_{x}" for n in range(17) for x in "xy"]
    texts = {"a.toml": as_toml(CAMERAS), "control.csv": rows(CONTROL, "x,y,z")}
    for name, camera in zip("ab", CAMERAS):
        pixels, matrix = camera.pixels(points), (camera.inner @ camera.outer).ravel()
        table = np.c_[range(4), np.arange(4) / 30, pixels.reshape(4, -1)]
        texts[f"{name}.csv"] = rows(table, ",".join(["frame", "time", *titles]))
        texts[f"{name}.json"] = json.dumps(frames_of(pixels))
        texts[f"{name}.dlt"] = rows([matrix[:11] / matrix[11]])
        texts[f"{name}.marked"] = rows(camera.pixels(CONTROL))
    for name, text in texts.items():
        (folder / name).write_text(text)
    for suffix in ("mp4", "mkv", "avi", "mts"):
        write_video(folder / f"Étude: {suffix}.{suffix}", PICTURES, sound=np.sin(np.arange(12000)))
    return folder


def use(path, clean):
    """As the commands would, beside the clean files. Returns the positions."""
    views, cameras = [clean / "a.csv", clean / "b.csv"], CAMERAS
    if path.name in ("a.csv", "a.json"):
        views = [path, clean / f"b{path.suffix}"]
    elif path.name in ("a.toml", "a.dlt"):
        cameras = calibration.read_cameras(path) + CAMERAS[1:] * (path.suffix == ".dlt")
    else:
        control, marked = (path if path.name == name else clean / name for name in ("control.csv", "a.marked"))
        cameras = [calibration.calibrate(control, [marked])[0][0], CAMERAS[1]]
    if path.suffix == ".json":
        json.dumps(score(passage(), vision.read(path).motion).to_json(), allow_nan=False)
    result = finish(several.triangulating(views, cameras, Options()))
    assert uncertainty.describe(json.loads(json.dumps(uncertainty.summary(result, []), allow_nan=False)))
    return result.motion.positions


def changed(clean, name, change):
    (path := clean.with_name(name)).write_text(change((clean / name).read_text()), "utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("a.json", lambda text: "\ufeff" + "\r\n".join(map(json.dumps, json.loads(text)))),
        ("a.json", lambda text: json.dumps(json.loads(text), indent=300)),
        ("a.toml", lambda text: text.replace("matrix = ", "Matrix =\xa0").replace("false", '"false"')),
        ("a.dlt", lambda text: text.replace("-", "\N{MINUS SIGN}")),
        ("a.dlt", lambda text: text.replace(",", " ").replace(".", ",")),
        ("a.csv", lambda text: "Camera,1,2024\n\n" + text.upper().replace("TIME", "Time (s)")),
        ("control.csv", lambda text: text.replace("x,y,z", "X (m),Y (m),Z (m)\nm,m,m") + "\nTotal,1,2"),
        ("a.marked", lambda text: "Studio 2\n" + text.replace(",", ";").replace(".", ",")),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(name, change, clean):
    wanted = use(clean / name, clean)
    assert use(changed(clean, name, change), clean) == pytest.approx(wanted, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("a.json", lambda text: text[:-300], "damaged or cut off .* frame 4"),
        ("a.json", lambda text: text.replace("0.8", '"x"', 1), "frame 1 the points are not numbers"),
        ("a.json", lambda text: text.replace("0.8", "9" * 400, 1), "frame 1 the points are not numbers"),
        ("a.json", lambda text: '{"a": 1}', "not OpenPose"),
        ("a.json", lambda text: '{"people": [{"pose_keypoints_2d": [[]]}]}', "nobody is in view"),
        ("a.json", lambda text: '{"people": []}', "nobody is in view"),
        ("a.json", lambda text: '[{"people": [{"pose_keypoints_2d": [1, 2, 1]}]}]', "1 points, which is none of"),
        ("a.json", lambda text: re.sub(r"(\d{3})\.\d+", r"0.\1", text), "shares of the picture"),
        ("a.toml", lambda text: "[cam]\nmatrix = [[1, 2]]", "malformed"),
        ("a.toml", lambda text: text.replace("rotation", "turn"), "no rotation"),
        ("a.toml", lambda text: text.replace("[0.0, 0.0, 1.0]", "[640, 360, 1]"), "not of the form"),
        ("a.toml", lambda text: "x = 1", "not a Pose2Sim"),
        ("a.dlt", lambda text: "1,2,3", "11 numbers"),
        ("a.dlt", lambda text: ",".join("0" * 11), "do not describe a camera"),
        ("a.dlt", lambda text: "words", "no rows of numbers"),
        ("a.csv", lambda text: text.replace("\n2,", "\n1,"), "line 4: the frame number does not rise"),
        ("a.csv", lambda text: text.replace("p3_y", "p3_x"), "appears twice"),
        ("a.csv", lambda text: text.replace("p3_y", "notes"), "p3 has no y column"),
        ("control.csv", lambda text: re.sub(r"\n[^,]*,[^,]*", "\n#REF!,?", text, count=1), "line 2: .* not a number"),
        ("a.marked", lambda text: "1.409;653\n" + "1.506;1.663\n" * 6, "line 1: 1.409 may mean 1409"),
    ],
)
def test_a_faulty_file_is_named_with_the_cause(name, change, words, clean):
    with pytest.raises(EightcountError, match=f"{name}: .*{words}"):
        use(changed(clean, name, change), clean)


def test_whole_recordings_in_one_folder_are_not_taken_for_the_frames_of_one(clean, tmp_path):
    for number, name in enumerate("ab"):
        (tmp_path / f"cam{number}.json").write_text((clean / f"{name}.json").read_text())
    with pytest.raises(EightcountError, match="a whole recording"):
        vision.read(tmp_path)
    assert [len(finish(openpose.reading(path))) for path in several.views_in([tmp_path])] == [4, 4]


@fuzzing
@pytest.mark.parametrize("name", ["a.json", "a.toml", "a.dlt", "a.csv", "control.csv", "a.marked"])
@given(st.data())
def test_a_damaged_text_works_or_is_refused(clean, name, data):
    def damaged(text):
        parts = re.split(r"([\s,\[\]]+)", text)
        for _ in range(data.draw(st.integers(1, 3))):
            place = data.draw(st.integers(0, len(parts) - 1))
            parts[place : place + data.draw(st.sampled_from([0, 1, 1, 1, 9]))] = [data.draw(st.sampled_from(WORDS))]
        return "".join(parts)

    with contextlib.suppress(EightcountError):
        assert not np.isinf(use(changed(clean, name, damaged), clean)).any()


def watched(path):
    """All that is done with a video, short of the pose model. Returns the pictures' times and sizes."""
    with video.opened(path) as opened:
        found = [(time, opened.picture(frame).size) for time, frame in opened.frames()]
    hearing.soundtrack(path)
    assert np.isfinite(finish(hearing.video_onsets(path))).all()
    return found


@fuzzing
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "mts"])
@given(st.randoms(use_true_random=True))
def test_a_damaged_video_works_or_is_refused(clean, suffix, random):
    content = bytearray((clean / f"Étude: {suffix}.{suffix}").read_bytes())
    for _ in range(random.choice([1, 3, 20])):
        place = random.randrange(len(content) - 4)
        content[place : place + 4] = random.choice([bytes(4), b"\xff" * 4, b"\x7f\xff\xff\xff", random.randbytes(4)])
    (path := clean.with_name(f"bad.{suffix}")).write_bytes(content)
    with contextlib.suppress(EightcountError):
        times, sizes = zip(*watched(path))
        assert (np.diff(times) > 0).all()
        assert len(set(sizes)) == 1


def test_a_title_in_another_encoding_does_not_spoil_a_video(clean):
    (path := clean / "latin.mp4").write_bytes((clean / "Étude: mp4.mp4").read_bytes().replace(b"Lavf", b"\xc9t\xe9s"))
    assert len(watched(path)) == 8


def test_a_camcorders_files_joined_end_to_end_play_on_even_at_another_size(tmp_path):
    parts = [[picture.repeat(scale, 0).repeat(scale, 1) for picture in PICTURES] for scale in (1, 2)]
    contents = [write_video(tmp_path / "a.mts", part, np.arange(8) / 4).read_bytes() for part in parts]
    (path := tmp_path / "joined.mts").write_bytes(b"".join(contents))
    times, sizes = zip(*watched(path))
    assert (len(times), set(sizes)) == (16, {(48, 32)})
    assert times[-1] == pytest.approx(3.65, abs=0.15)


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile {}\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_that_passes_for_a_video_opens_nothing_else(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "other.ts", PICTURES)
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"):
            (tmp_path / "a.mp4").write_text(script.format(target))
            with pytest.raises(EightcountError, match="not a video"):
                vision.read(tmp_path / "a.mp4")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


_CAPPED = """
import resource, sys
from pathlib import Path
from eightcount import vision
from eightcount.core.conventions import Options
from eightcount.core.errors import EightcountError
from eightcount.vision import calibration, tables, video
room = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 600_000_000
resource.setrlimit(resource.RLIMIT_AS, (room, room))
def pictures(path):
    with video.opened(path) as opened:
        return [opened.picture(frame).size for _, frame in opened.frames()]
readers = {".toml": calibration.read_cameras, ".csv": tables.read_landmarks, ".xyz": tables.read_control_points}
for path in map(Path, sys.argv[1:]):
    options = Options(rate=float(path.stem[4:]) if path.stem.startswith("rate") else None)
    try:
        print((readers | {".mkv": pictures}).get(path.suffix, lambda path: vision.read(path, options))(path) and "read")
    except EightcountError as error:
        print(error)
"""


def test_files_at_and_beyond_the_limits_take_little_time_and_memory(clean, tmp_path):
    listed, table = (clean / "a.json").read_text(), (clean / "a.csv").read_text()
    person = json.loads(listed)[0]["people"]
    cases = {
        "nested.json": ('{"people":' + "[" * 100_000, "deeply nested"),
        "wide.json": ('{"people":[' + "[]," * 1_000_000 + "[]]}", "limit of 1,000,000 characters"),
        "crowd.json": (json.dumps({"people": person * 2000}), "read"),
        "points.json": (json.dumps({"people": [{"pose_keypoints_2d": [1] * 300_000}]}), "100000 points"),
        "rate1e9.json": (listed, "limit of 1,000 frames a second"),
        "rate1e-9.json": (listed, "limit of 4 hours"),
        "rate1000.json": (listed, "read"),
        "dotted.toml": ("a." * 40_000 + "a = 1", "1,000 to a line"),
        "nested.toml": ("a = " + "[\n" * 40_000, "malformed"),
        "rows.csv": ("1,2\n" * 2_000_000, "limit of 500,000"),
        "columns.csv": ("1," * 2_000_000, "limit of 5,000 columns"),
        "gap.csv": (table.replace("\n3,", "\n1e14,"), "limit of 500,000"),
        "late.csv": (table.replace("\n3,0.1,", "\n3,1e9,"), "limit of 4 hours"),
        "control.xyz": ("1,2,3\n" * 100_000, "limit of 1,000"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_text(content)
    wanted = {name: words for name, (_, words) in cases.items()}
    for name, last, words in (("gap", 10**30, "limit of 500,000"), ("break", 400_000, "read")):
        folder = write_openpose(tmp_path / name, CAMERAS[0].pixels(keypoints(passage().positions[:3], "BODY_25")))
        max(folder.iterdir()).rename(folder / f"clip_{last}_keypoints.json")
        wanted[name] = words
    write_video(tmp_path / "long.mkv", PICTURES[:2], [0, 5 * 3600])
    with av.open(str(tmp_path / "large.mkv"), "w") as container:
        stream = container.add_stream("mjpeg", 30, width=16000, height=16000, pix_fmt="yuvj420p")
        packet = av.Packet(b"\xff\xd8\xff\xc0\x00\x0b\x08\x3e\x80\x3e\x80\x01\x01\x11\x00")
        packet.stream, packet.pts = stream, 0
        container.mux(packet)
    wanted |= {"long.mkv": "limit of 4 hours", "large.mkv": "limit of 8K"}
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    line = [sys.executable, "-c", _CAPPED, *wanted]
    done = subprocess.run(line, cwd=tmp_path, env=alone, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    for words, said in zip(wanted.values(), done.stdout.splitlines(), strict=True):
        assert said == words if words == "read" else words in said, said
