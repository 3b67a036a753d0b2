"""Names that the add-on needs in order to register. Nothing is imported here, since NumPy would make enabling slow."""

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")
SEGMENTS = (
    *("pelvis", "spine", "chest", "neck", "head"),
    *(f"{side}_{part}" for side in SIDES for part in "clavicle shoulder elbow wrist hip knee ankle toe".split()),
)
"""The joints that have a rotation."""
FINGER_JOINTS = tuple(f"{side}_{finger}_{n}" for side in SIDES for finger in FINGERS for n in (1, 2, 3))
"""In the order of `Motion.fingers`."""
JUDGED = (
    *SEGMENTS[:5],
    *(f"{side}_{part}" for part in "shoulder hip elbow knee wrist ankle".split() for side in SIDES),
)
GRADES = {"A": 85, "B": 70, "C": 55, "D": 40, "E": 0}
"""Each with its least score."""

UNITS = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048, "cmu": 0.0254 / 0.45}
AXES = ("+x", "-x", "+y", "-y", "+z", "-z")

READERS = {".bvh": "bvh", ".csv": "table", ".tsv": "table", ".amc": "amc", ".c3d": "c3d_file", ".trc": "trc"}
"""The module in `formats` that reads each."""
BLENDER_SUFFIXES = (".fbx", ".glb", ".gltf", ".vrm", ".blend")
SAVED_SUFFIXES = (".blend", ".glb", ".fbx")
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".3gp", ".mts", ".mpg", ".wmv")
CAMERA_SUFFIXES = (*VIDEO_SUFFIXES, ".json")
"""Videos and OpenPose's output, which `eightcount.vision` reads."""
SUFFIXES = (*READERS, ".routine", ".take", *BLENDER_SUFFIXES, *CAMERA_SUFFIXES)

LOOPBACK, DEFAULT_PORT, VMC_PORT = "127.0.0.1", 5858, 39539
