"""Names that registering needs. The core has them too, but importing it takes longer than enabling may."""

SIDES = ("left", "right")
SEGMENTS = (
    *("pelvis", "spine", "chest", "neck", "head"),
    *(f"{side}_{part}" for side in SIDES for part in "clavicle shoulder elbow wrist hip knee ankle toe".split()),
)
FINGER_JOINTS = tuple(
    f"{side}_{finger}_{n}" for side in SIDES for finger in "thumb index middle ring little".split() for n in (1, 2, 3)
)
JUDGED = tuple(joint for joint in SEGMENTS if not joint.endswith(("clavicle", "toe")))
UNITS = {"m": "Metres", "dm": "Decimetres", "cm": "Centimetres", "mm": "Millimetres", "in": "Inches", "ft": "Feet",
         "cmu": "CMU units"}  # fmt: skip
AXES = ("+x", "-x", "+y", "-y", "+z", "-z")
GRADES = "ABCDE"
CAPTURE_SUFFIXES = (".bvh", ".csv", ".tsv", ".amc", ".c3d", ".trc")
BLENDER_SUFFIXES = (".fbx", ".glb", ".gltf", ".vrm", ".blend")
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".webm", ".avi", ".3gp", ".mts", ".mpg", ".wmv")
SUFFIXES = (*CAPTURE_SUFFIXES, ".routine", ".take", *BLENDER_SUFFIXES, *VIDEO_SUFFIXES, ".json")
LOOPBACK, DEFAULT_PORT, VMC_PORT = "127.0.0.1", 5858, 39539
