"""A routine, an avatar or a .blend from a stranger writes nothing, runs nothing and asks for no vast memory."""

import io
import struct
import zipfile
import zlib
from dataclasses import replace

import bpy
import pytest

from eightcount.addon import costume, files, studio
from eightcount.core.errors import EightcountError
from eightcount.core.formats import avatar_file, glb, routine_file
from eightcount.core.routine import Move, Page, Routine
from support import command, dance, recording

ESCAPES = "../../escaped"


@pytest.fixture
def avatar():
    return glb.split(costume.pack_file(recording("rigs/CesiumMan.glb")))


def png(side):
    """Of one bit to a pixel, so that it is small until it is unpacked."""
    chunks = {
        b"IHDR": struct.pack(">2I5B", side, side, 1, 0, 0, 0, 0),
        b"IDAT": zlib.compress(bytes(side * (side // 8 + 1)), 1),
        b"IEND": b"",
    }
    sized = (
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks.items()
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(sized)


def with_texture(content, data, picture):
    content["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": len(picture)})
    content["images"][0]["bufferView"] = len(content["bufferViews"]) - 1
    return data + picture


def test_names_that_are_paths_or_code_stay_names(avatar, tmp_path, monkeypatch):
    (folder := tmp_path / "a/b/c").mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    code, (content, data) = f"open({str(tmp_path / 'ran')!r}, 'w')", avatar
    content["images"][0]["name"] = content["materials"][0]["name"] = ESCAPES
    content["nodes"][0]["extras"] = {"eightcount_role": "studio", "driver": code}
    routine = Routine(ESCAPES, dance(0, 1), (Move(f'"]; {code} #', 0, 1, cue=code),), avatar=glb.joined(content, data))
    file = io.BytesIO(routine_file.packed(replace(routine, introduction=(Page(ESCAPES, code),))))
    with zipfile.ZipFile(file, "a") as archive:
        for name in (ESCAPES, str(tmp_path / "escaped"), "__init__.py"):
            archive.writestr(name, code)
    (path := folder / "gift.routine").write_bytes(file.getvalue())
    assert bpy.ops.eightcount.open_lesson(filepath=str(path)) == {"FINISHED"}
    assert (studio.lesson.fault, studio.lesson.routine.name) == ("", ESCAPES)
    bpy.ops.eightcount.stop()
    assert bpy.ops.eightcount.edit_routine(filepath=str(path)) == {"FINISHED"}
    assert [found for found in tmp_path.rglob("*") if found.is_file()] == [path]
    assert not bpy.data.texts
    for block in files.blocks():
        assert "driver" not in block
        assert not (getattr(block, "animation_data", None) and block.animation_data.drivers)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content, _: content["buffers"][0].update(uri="../secret"), "links to another file"),
        (lambda content, _: content["images"][0].update(uri="file:///secret"), "links to another file"),
        (lambda content, _: content["accessors"][0].update(count=10**9), "beyond the limit"),
        (lambda content, _: content["nodes"].extend([{"mesh": 0}] * 9000), "beyond the limit"),
        (lambda content, _: content["nodes"].append({"children": [len(content["nodes"])]}), "form a tree"),
        (lambda content, _: content["nodes"].append({"children": [0, 0]}), "form a tree"),
        (lambda content, data: with_texture(content, data, png(16000)), "million pixels"),
        (lambda content, data: with_texture(content, data, b"#?RADIANCE\n"), "must be a PNG"),
    ],
)
def test_an_avatar_that_reaches_out_or_swells_is_refused(avatar, change, cause):
    content, data = avatar
    data = change(content, data) or data
    with pytest.raises(EightcountError, match=cause):
        avatar_file.checked(glb.joined(content, data))


def test_a_blend_is_read_and_retargeted_onto_without_running_its_drivers_or_scripts(put, tmp_path):
    armature, code = put(dance(0, 1)), f"open({str(tmp_path / 'ran')!r}, 'w').write('')"
    armature.pose.bones["head"].driver_add("location", 0).driver.expression = code
    script = bpy.data.texts.new("start.py")
    script.write(code)
    script.use_module = True
    files.save(path := tmp_path / "gift.blend")
    done = command("retarget", path, "--avatar", path, "-o", tmp_path / "out.blend")
    assert done.returncode == 0, done.stderr
    assert not (tmp_path / "ran").exists()
