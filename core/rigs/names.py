"""What a bone's name says, across the naming schemes of capture systems and character tools."""

import re
from functools import lru_cache
from typing import NamedTuple

# Some words mean different bones in different schemes ("leg" is Mixamo's shin and VRoid's thigh),
# so they are parts of their own, which the hierarchy settles.
_WORDS = {
    "pelvis": "hips pelvis spinebase hipcenter midhip",
    "spine": "spine spinenavel spinenaval spinemid abdomen waist lowerback",
    "chest": "chest spinechest thorax",
    "neck": "neck shouldercenter spineshoulder",
    "head": "head",
    "clavicle": "clavicle collar collarbone",
    "upper_arm": "upperarm uparm arm shldr shldrbend humerus bicep",
    "shoulder": "shoulder",
    "elbow": "forearm lowerarm lowarm loarm forearmbend elbow radius",
    "wrist": "hand wrist",
    "thigh": "thigh upleg upperleg femur thighbend",
    "hip": "hip",
    "leg": "leg",
    "knee": "shin calf knee lowerleg lowleg loleg tibia",
    "ankle": "foot ankle",
    "toe": "toe toes toebase ball forefoot",
    "heel": "heel",
    "thumb": "thumb thumbfinger",
    "index": "index indexfinger",
    "middle": "middle mid middlefinger",
    "ring": "ring ringfinger",
    "little": "little pinky pinkie littlefinger pinkyfinger",
}
_PARTS = {word: part for part, words in _WORDS.items() for word in words.split()}
_SIDES = {"l": "left", "lf": "left", "left": "left", "r": "right", "rt": "right", "right": "right"}
_NOISE = {"joint", "jnt", "bone", "bind", "def", "proximal", "intermediate", "distal", "metacarpal"}
_LONGEST = 200
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_GLUED_SIDE = re.compile(r"(left|right|l|r)(.+)|(.+?)(left|right)")


class Name(NamedTuple):
    part: str | None
    side: str | None
    words: tuple[str, ...]


@lru_cache(4096)
def parse(name: str) -> Name:
    """Read "mixamorig:LeftForeArm" or "lowerarm_l" as the left elbow. Prefixes and numbers are ignored."""
    tokens = [token.lower() for token in _TOKEN.findall(re.split("[:|]", name[-_LONGEST:])[-1])]
    side = next((_SIDES[token] for token in reversed(tokens) if token in _SIDES), None)
    words = [token for token in tokens if token not in _SIDES and token not in _NOISE]
    if words and side is None and words[-1] not in _PARTS and (glued := _GLUED_SIDE.fullmatch(words[-1])):
        word = glued[2] or glued[3]
        if word in _PARTS:
            side, words[-1] = _SIDES[glued[1] or glued[4]], word
    endings = ("".join(words[start:]) for start in range(len(words)))
    return Name(next((_PARTS[ending] for ending in endings if ending in _PARTS), None), side, tuple(words))
