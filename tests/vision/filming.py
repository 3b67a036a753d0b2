"""Synthetic video with known answers: a motion on a rig or our mannequin, drawn from a known camera in a plain room."""

import atexit
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from eightcount.core import quat, vec
from eightcount.core import skeleton as sk
from eightcount.core.avatar.mannequin import mannequin
from eightcount.core.derive import derive_joints, derive_landmarks
from eightcount.core.motion import Motion
from eightcount.core.routine import Routine

_PAINT = """
void main() {
  float light = 0.62 + 0.5 * max(dot(normalize(v_normal), vec3(-0.35, -0.75, 0.56)), 0.0);
  result = vec4(light * mix(texture(image, v_uv).rgb, v_colour.rgb, v_colour.a), 1.0);
}
"""
_INPUTS = {"normal": "VEC3", "uv": "VEC2", "colour": "VEC4"}


@dataclass(frozen=True)
class Shot:
    place: np.ndarray
    turn: np.ndarray
    """Rows: the camera's right, down and ahead."""
    focal: float
    size: tuple[int, int]

    def pixels(self, points):
        seen = (points - self.place) @ self.turn.T
        return self.focal * seen[..., :2] / seen[..., 2:] + np.array(self.size) / 2


def shot_of(motion, around=0.0, height=1.2, degrees=65.0, size=(1280, 720)):
    """From as near as keeps the whole dance in the picture. `degrees` is the view along the longer side."""
    points = motion.positions[np.isfinite(motion.positions[..., 0])]
    centre = (points.min(0) + points.max(0)) / 2
    away = quat.rotate(quat.about(vec.Z, np.radians(around)), sk.FORWARD)
    for distance in np.arange(2, 20, 0.1):
        place = np.r_[(centre + distance * away)[:2], height]
        ahead = vec.unit(centre - place)
        right = vec.unit(np.cross(ahead, vec.Z))
        focal = max(size) / 2 / np.tan(np.radians(degrees / 2))
        shot = Shot(place, np.array([right, np.cross(ahead, right), ahead]), focal, size)
        if np.abs(shot.pixels(points) / size - 0.5).max() < 0.45 and ((points - place) @ ahead).min() > 1:
            break
    return shot


# All that is kept on the GPU. Blender's module hangs as it unloads if any of it is left, and exit handlers run first.
_held = {}
atexit.register(_held.clear)


def _start():
    if _held:
        return
    import bpy  # noqa: F401
    import gpu

    from eightcount.addon import compat

    compat.start_gpu()
    between, info = gpu.types.GPUStageInterfaceInfo("between"), gpu.types.GPUShaderCreateInfo()
    for slot, (name, kind) in enumerate(_INPUTS.items()):
        between.smooth(kind, f"v_{name}")
        info.vertex_in(slot, kind, name)
    info.vertex_in(len(_INPUTS), "VEC4", "clip")
    info.vertex_out(between)
    info.sampler(0, "FLOAT_2D", "image")
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source("void main() { gl_Position = clip; v_normal = normal; v_uv = uv; v_colour = colour; }")
    info.fragment_source(_PAINT)
    _held.update(shader=gpu.shader.create_from_info(info), blank=gpu.types.GPUTexture((1, 1)))


def draw(shot, backdrop, meshes):
    """`(height, width, 3)` bytes. Each mesh is its points, its triangles, its texture's name, and `_INPUTS`."""
    _start()
    import gpu
    from gpu_extras.batch import batch_for_shader

    shader, (width, height) = _held["shader"], shot.size
    screen, buffer = gpu.types.GPUOffScreen(width, height), gpu.types.Buffer("UBYTE", width * height * 4)
    with screen.bind():
        target = gpu.state.active_framebuffer_get()
        target.clear(color=(0, 0, 0, 0), depth=1.0)
        gpu.state.depth_test_set("LESS")
        gpu.state.depth_mask_set(True)
        for points, triangles, texture, *inputs in meshes:
            x, y, z = ((points - shot.place) @ shot.turn.T).T
            content = dict(
                zip(_INPUTS, inputs), clip=np.c_[2 * shot.focal * x / width, 2 * shot.focal * y / height, z - 1, z]
            )
            content = {name: np.ascontiguousarray(values, np.float32) for name, values in content.items()}
            shader.uniform_sampler("image", _held[texture])
            batch_for_shader(shader, "TRIS", content, indices=triangles).draw(shader)
        gpu.state.depth_test_set("NONE")
        target.read_color(0, 0, width, height, 4, 0, "UBYTE", data=buffer)
    screen.free()
    drawn, picture = np.frombuffer(buffer, np.uint32).reshape(height, width), backdrop.copy()
    np.copyto(picture.view(np.uint32)[..., 0], drawn, where=drawn > 0)
    return picture[..., :3]


def film(shot, actors, count, seed=0, step=1):
    backdrop = room(shot, seed)
    return (draw(shot, backdrop, [actor.mesh(frame) for actor in actors]) for frame in range(0, count, step))


class Rigged:
    """A textured character, posed by Blender."""

    def __init__(self, rig):
        _start()
        import bpy
        import gpu

        from eightcount.addon import files

        self.armature = files.open_avatar(rig)
        bpy.context.scene.render.fps = 30
        self.meshes = [found for found in bpy.context.scene.objects if found.type == "MESH"]
        image = next(image for image in bpy.data.images if image.size[0] > 64)
        self.skin = str(rig)
        _held[self.skin] = gpu.types.GPUTexture(
            tuple(image.size), format="RGBA16F", data=gpu.types.Buffer("FLOAT", len(image.pixels), image.pixels[:])
        )
        parts, count = [], 0
        for mesh in self.meshes:
            data = mesh.data
            uv = np.zeros((len(data.vertices), 2), np.float32)
            if data.uv_layers:
                uv[_values(data.loops, "vertex_index", 1, np.int32)[:, 0]] = _values(data.uv_layers[0].data, "uv", 2)
            triangles = count + _values(data.loop_triangles, "vertices", 3, np.int32)
            parts.append((uv, np.tile((0.30, 0.13, 0.07, mesh.name == "Hair"), (len(uv), 1)), triangles))
            count += len(uv)
        self.uv, self.colours, self.triangles = map(np.concatenate, zip(*parts))

    def dance(self, motion):
        """Put the motion on the rig, and return what the rig really does."""
        import bpy

        from eightcount.addon.retargeting import retarget
        from eightcount.addon.sampling import sample_armature

        retarget(bpy.context, Routine("Dance", motion), self.armature)
        return derive_landmarks(derive_joints(sample_armature(self.armature, 30).motion))

    def mesh(self, frame):
        import bpy

        bpy.context.scene.frame_set(1 + frame)
        parts = []
        for mesh in self.meshes:
            mesh = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
            world, data = np.array(mesh.matrix_world), mesh.data
            points = _values(data.attributes["position"].data, "vector", 3) @ world[:3, :3].T + world[:3, 3]
            parts.append((points, _values(data.vertex_normals, "vector", 3) @ world[:3, :3].T))
        points, normals = map(np.concatenate, zip(*parts))
        return points, self.triangles, self.skin, normals, self.uv, self.colours


class Dressed:
    """Our mannequin, in clothes painted on at random."""

    def __init__(self, motion, random):
        self.body = body = mannequin(motion)
        self.skin = body.skin
        self.pose, self.triangles = (
            self.skin.target.pose(motion, False),
            np.ascontiguousarray(self.skin.triangles, np.int32),
        )
        self.dress(random)

    def dress(self, random):
        body = self.body
        x, _, z = np.abs(body.vertices.T) * sk.REST[sk.HEAD, 2] / body.rig.heads[body.rig.names.index("head"), 2]
        skin = np.array([0.95, 0.72, 0.6]) ** random.uniform(0.8, 1.5) * random.uniform(0.5, 1)
        top, trousers, shoes, hair = random.random((4, 3)) ** 1.5 * random.uniform(0.2, 1, (4, 1))
        colours = np.tile(skin, (len(x), 1))
        colours[(z < 1.44 + 0.5 * x) & (z > 0.9) & (x < random.choice([0.14, 0.3, 0.42, 0.68]))] = top
        colours[(z < random.uniform(0.92, 1.05)) & (z > random.choice([0.1, 0.1, 0.35, 0.65]))] = trousers
        colours[z < random.choice([0, 0.1, 0.16])] = shoes
        colours += body.ink[:, None] * (0.5 * hair.mean() * np.array([1, 0.7, 0.5]) - colours)
        self.colours = np.c_[colours * random.normal(1, random.uniform(0, 0.1), (len(x), 1)), np.ones(len(x))]

    def joints(self):
        """`(frames, JOINTS, 3)`: where they really are."""
        columns = [self.pose.bones.index(self.body.rig.names.index(name)) for name in sk.SEGMENTS]
        positions = np.full((len(self.pose.root), len(sk.JOINTS), 3), np.nan)
        positions[:, : len(columns)] = self.pose.heads[:, columns]
        return derive_landmarks(
            Motion.of(np.arange(len(positions)), positions, None, self.pose.turns[:, columns])
        ).positions

    def mesh(self, frame):
        matrices = self.pose.matrices(min(frame, len(self.pose.root) - 1)).reshape(-1, 12)
        moves = np.einsum("vb,vbm->vm", self.skin.weights, matrices[self.pose.columns(self.skin.bones)]).reshape(
            -1, 3, 4
        )
        points, normals = (
            np.einsum("vij,vj->vi", moves[..., :3], part) for part in (self.body.vertices, self.skin.normals)
        )
        return points + moves[..., 3], self.triangles, "blank", normals, points[:, :2], self.colours


def room(shot, seed=0):
    """Floorboards, and a panelled wall all round."""
    random, (width, height) = np.random.default_rng(seed), shot.size
    u, v = np.meshgrid(np.arange(width) - width / 2, np.arange(height) - height / 2 + 0.01)
    rays = np.stack([u, v, np.full(u.shape, shot.focal)], -1) @ shot.turn
    reach = -shot.place[2] / rays[..., 2]
    on_floor = (reach > 0) & (reach * shot.focal < 12)
    shades = random.uniform(0.88, 1.08, 64)
    boards = shades[np.floor(6 * (shot.place[0] + reach * rays[..., 0])).astype(int) % 64, None] * (176, 150, 116)
    panels = shades[np.floor(9 * np.arctan2(rays[..., 0], rays[..., 1])).astype(int), None] * random.uniform(
        170, 215, 3
    )
    colours = np.where(on_floor[..., None], boards, panels) + random.normal(0, 2, (height, width, 1))
    return np.dstack([colours.clip(0, 255), np.zeros(u.shape)]).astype(np.uint8)


def write_video(path, pictures, times=None, codec="libx264", rotation=0, flipped=False, sound=None, pixels="yuv420p"):
    """At 30 frames a second unless `times` are given. `sound` is mono at 44.1 kHz."""
    quick = {"preset": "ultrafast", "crf": "20"}
    options = {"libx264": quick, "libx265": quick | {"x265-params": "log-level=none"}}
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 30, options=options.get(codec, {}))
        context, audio = stream.codec_context, None if sound is None else container.add_stream("aac", 44100)
        context.pix_fmt, context.time_base = pixels, Fraction(1, 3000)
        if rotation or flipped:
            stream.set_display_rotation(rotation, hflip=flipped)
        for index, picture in enumerate(pictures):
            if not index:
                context.height, context.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = (
                round(3000 * (index / 30 if times is None else times[index])),
                Fraction(1, 3000),
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if audio:
            frame = av.AudioFrame.from_ndarray(np.float32(sound)[None], "flt", "mono")
            frame.sample_rate, frame.pts = 44100, 0
            container.mux(audio.encode(frame) + audio.encode())
    return path


def _values(items, name, width, kind=np.float32):
    out = np.empty(len(items) * width, kind)
    items.foreach_get(name, out)
    return out.reshape(-1, width)
