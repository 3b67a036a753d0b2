"""Finding the people in a stream of pictures, telling them apart, and choosing the one who dances."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..core import series
from ..core import skeleton as sk
from ..core.vec import Array, length, otherwise
from .blazepose import Pose, PoseModel, Region
from .extra import Image
from .keypoints import BODY
from .movement import Movement

_SURE, _SURE_AT_FIRST = 0.5, 0.9
_GLANCE = 0.2
"""Seconds between looks at those who are not the learner, and between searches for new people."""
_STILL_ROOM = 3.0
"""Seconds between searches of a room in which nothing moves and nobody is known."""
_MOST_PEOPLE, _MOST_REMEMBERED = 4, 12
_UNLIKE = 0.55
"""The difference in clothes, from 0 to 1, beyond which it is someone else."""
_ALONG = np.linspace(0.1, 0.9, 8)[:, None, None]
_WORN = np.array(
    [np.r_[sk.SHOULDERS, sk.SHOULDERS, sk.HIPS, sk.KNEES], np.r_[sk.HIPS, sk.HIPS[::-1], sk.KNEES, sk.ANKLES]]
)
"""The ends of the lines along which clothes are sampled."""
_SHADES = np.linspace(0, 255, 5)


@dataclass(eq=False)
class Person:
    number: int
    pose: Pose
    clothes: Array
    met_at: float
    seen_at: float
    present: bool = True
    dancing: float = 0.0
    """How much their limbs have moved lately, counting for more the nearer they are to the camera and its middle."""
    danced: float = 0.0
    """The same, since they were first seen."""
    _noted: tuple[float, Array] = field(default=(-np.inf, np.zeros(0)), repr=False)

    def see(self, time: float, pose: Pose, clothes: Array, size: tuple[int, int]) -> None:
        share = min((time - self.seen_at) / 2, 0.2)
        self.clothes = otherwise(self.clothes + share * (clothes - self.clothes), self.clothes, clothes)
        self.pose, self.seen_at, self.present = pose, time, True
        if (step := time - self._noted[0]) < 0.9 * _GLANCE:
            return
        limbs = (pose.pixels[BODY] - sk.centre(pose.pixels, sk.HIPS)) / pose.height
        if step < 1:
            # Joints that are guessed shake by themselves, and walking by moves the limbs less than it does the body.
            moved = np.minimum(length(limbs - self._noted[1]), 0.15) @ pose.trust[BODY] / len(BODY)
            aside = abs(2 * pose.region.centre[0] / size[0] - 1)
            presence = pose.trust[BODY].mean() ** 2 * min(pose.height / size[1], 1) * max(1 - 0.7 * aside**2, 0.1)
            gain = (moved + 0.02 * step) * presence
            self.dancing, self.danced = self.dancing * np.exp(-step / 3) + gain, self.danced + gain
        self._noted = time, limbs


class Crowd:
    """Reads the learner in every picture, and spends at most a glance on anyone or anything else."""

    def __init__(self, model: PoseModel) -> None:
        self._model, self.movement = model, Movement()
        self.people: list[Person] = []
        self.learner: Person | None = None
        self._places: deque[Region] = deque()
        self._next_glance = self._next_sweep = self._next_search = -np.inf
        self._count = self._searches = 0
        self._held = False

    def see(self, time: float, picture: Image.Image, held: bool = False) -> list[Person]:
        """Those who were read in this picture. While `held`, nobody takes the learner's place."""
        self.movement.see(time, picture)
        self._held, learner = held, self.learner
        if learner and (learner.present or time - learner.seen_at < 0.5):
            self._follow(learner, time, picture)
        if time >= self._next_glance:
            self._next_glance = time + 0.9 * _GLANCE
            for person in self.people:
                if person.present and person is not learner and person.seen_at < time:
                    self._follow(person, time, picture)
        if time >= self._next_search or not (learner and learner.present):
            self._search(time, picture)
        self._choose(time)
        return [person for person in self.people if person.seen_at == time]

    def _follow(self, person: Person, time: float, picture: Image.Image) -> None:
        pose = self._model.read(picture, person.pose.region)
        person.present = False
        if pose.sureness > _SURE:
            self._meet(pose, time, picture, person)
        if person is self.learner and not person.present and time - person.seen_at < 0.1:
            # A leap or a turn has lost them, and they cannot be far.
            self._places.appendleft(Region(person.pose.region.centre, 1.2 * person.pose.region.side))

    def _search(self, time: float, picture: Image.Image) -> None:
        """One detection, if there is any reason for it."""
        present = [person for person in self.people if person.present]
        alone = not (self.learner and self.learner.present)
        moving = self.movement.regions([person.pose.pixels[BODY] for person in present])
        if not self._places and time >= self._next_sweep and (alone or not self._searches):
            self._next_sweep = time + (0.5 if moving else _STILL_ROOM)
            self._places.extend(_sweep(picture.size, self._searches))
        if len(present) >= _MOST_PEOPLE or not (self._places or moving):
            return
        self._searches += 1
        self._next_search = time + (_GLANCE if self._places else 2.5 * _GLANCE)
        swept = bool(self._places) and not (moving and self._searches % 3 == 0)
        place = self._places.popleft() if swept else moving[self._searches % len(moving)]
        found = self._model.detect(picture, place)
        # The detector goes by faces, and the landmarker can still read someone who has their back to us.
        for region in (found or [place] * (not swept))[:_MOST_PEOPLE]:
            if any(length(region.centre - person.pose.region.centre) < 0.1 * region.side for person in present):
                continue
            if (pose := self._model.read(picture, region)).sureness > _SURE:
                pose = self._model.read(picture, pose.region)
            if pose.sureness > _SURE_AT_FIRST and pose.trust[BODY].sum() > 1.5:
                self._meet(pose, time, picture, None)

    def _meet(self, pose: Pose, time: float, picture: Image.Image, expected: Person | None) -> None:
        """Decide whose body this is. The landmarker slides from one person to another as they cross."""
        clothes = clothes_of(picture, pose)
        twin = next((p for p in self.people if p.present and p.seen_at == time and _apart(p.pose, pose) < 0.1), None)

        def cost(person: Person) -> float:
            near = _apart(person.pose, pose) / (0.3 + 1.2 * (time - person.seen_at))
            return unlikeness(person.clothes, clothes) + 0.3 * min(near, 3) - 0.15 * (person is expected)

        free = [person for person in self.people if person.seen_at < time]
        best = min(free, key=cost, default=None)
        if twin:
            return
        if best is None or cost(best) > _UNLIKE:
            self._count += 1
            best = Person(self._count, pose, clothes, time, time)
            self.people.append(best)
            if len(self.people) > _MOST_REMEMBERED:
                self.people.remove(min(self.people[:-1], key=lambda p: (p is self.learner, p.present, p.danced)))
        best.see(time, pose, clothes, picture.size)

    def _choose(self, time: float) -> None:
        present, learner = [person for person in self.people if person.present], self.learner
        if not present:
            return
        best = max(present, key=lambda person: (person.dancing, person.pose.height))
        # Someone who was there beside the learner is not the learner, so in a dance they must wait longer.
        bystander = learner and self._held and best.met_at <= learner.seen_at
        gone = learner is None or time - learner.seen_at > (5.0 if bystander else 0.3)
        if gone or (learner and not self._held and best.dancing > 1.6 * learner.dancing + 0.004):
            self.learner = best


def clothes_of(picture: Image.Image, pose: Pose) -> Array:
    """`(2, shades)`: how much of each colour is worn above the waist, and below; NaN for a half that is out of view."""
    starts, ends = pose.pixels[_WORN]
    spots = (starts + _ALONG * (ends - starts)).swapaxes(0, 1).reshape(-1, 2)
    inside = spots.clip(0, np.array(picture.size) - 1)
    pixels: Any = picture.load()
    colours = np.array([pixels[x, y] for x, y in inside.astype(int).tolist()], float)[:, :3].reshape(2, -1, 3)
    # Each colour is shared between the nearest shades, so that a change of light shifts it only a little.
    r, g, b = np.maximum(1 - np.abs(colours[..., None] - _SHADES) / _SHADES[1], 0).transpose(2, 0, 1, 3)
    shares = np.einsum("pnr,png,pnb->prgb", r, g, b).reshape(2, -1) / colours.shape[1]
    return np.where((spots == inside).reshape(2, -1).mean(1, keepdims=True) > 0.9, shares, np.nan)


def unlikeness(a: Array, b: Array) -> float:
    """0 to 1, going by the halves that were seen of both."""
    return float(np.nan_to_num(np.sqrt(np.abs(1 - series.average(np.sqrt(a * b).sum(1)))), nan=_UNLIKE / 2))


def _apart(a: Pose, b: Pose) -> float:
    """In body heights. Left and right may have been exchanged."""
    ways = np.array([b.pixels[BODY], b.pixels[sk.OPPOSITE[BODY]]])
    return float(series.average(length(ways - a.pixels[BODY]), 1).min() / max(a.height, b.height))


def _sweep(size: tuple[int, int], count: int) -> list[Region]:
    """The whole picture; its parts, in which a distant face is larger; and on its side, in case the camera is."""
    centre, long, short = np.array(size) / 2, max(size), min(size)
    along = (np.array(size) - short) / 2
    parts = [Region(centre + step * along, short) for step in (0, -1, 1)]
    return [Region(centre, long), *parts, *(Region(centre, long, turn * np.pi / 2) for turn in (1, -1, 2) if count)]
