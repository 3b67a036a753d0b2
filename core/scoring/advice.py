"""Corrections in a dancer's words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import series
from .. import skeleton as sk
from ..routine import Move, Routine
from ..vec import Array, Z, dot, length, reject, smoothstep, unit
from . import joints
from .faults import supporting
from .joints import JUDGED, PARTS
from .points import joint_losses
from .result import Correction, MoveScore, Timeline
from .settings import Settings
from .track import RATE, Track

_MOST = 6
_SHORTEST = 0.25

# For each number of a correction (see `faults`): the words when it is positive, and when negative.
_SIDEWAYS = ("to your left", "to your right")
_WORDS = {
    "pelvis": (
        ("turn {amount} further to your left", "turn {amount} further to your right"),
        ("lower your right hip {amount}", "lower your left hip {amount}"),
        ("jump higher", "stay closer to the floor"),
    ),
    "spine": (
        tuple(f"lean your upper body {{amount}} further {way}" for way in _SIDEWAYS),
        ("bring your upper body {amount} further back", "lean your upper body {amount} further forward"),
    ),
    "chest": (
        ("", ""),
        tuple(f"turn your shoulders {{amount}} further {way}" for way in _SIDEWAYS),
        ("lower your right shoulder {amount}", "lower your left shoulder {amount}"),
    ),
    "neck": (
        tuple(f"tilt your head {{amount}} further {way}" for way in _SIDEWAYS),
        ("bring your head {amount} further back", "bring your head {amount} further forward"),
    ),
    "head": (
        tuple(f"{{spot}}look {{amount}} further {way}" for way in _SIDEWAYS),
        ("", ""),
        ("lift your chin {amount}", "lower your chin {amount}"),
    ),
    "shoulder": (
        ("open your {side} arm {amount} further to the side", "bring your {side} arm {amount} further in"),
        ("take your {side} arm {amount} further back", "bring your {side} arm {amount} further forward"),
        ("lift your {side} arm {amount} higher", "lower your {side} arm {amount}"),
        ("rotate your {side} arm {amount} outward", "rotate your {side} arm {amount} inward"),
    ),
    "hip": (
        ("open your {side} leg {amount} further to the side", "bring your {side} leg {amount} further in"),
        ("take your {side} leg {amount} further back", "bring your {side} leg {amount} further forward"),
        ("lift your {side} leg {amount} higher", "lower your {side} leg {amount}"),
        ("turn your {side} leg out {amount} more", "turn your {side} leg in {amount}"),
    ),
    "elbow": (("bend your {side} elbow {amount} more", "straighten your {side} elbow {amount}"),),
    "knee": (("bend your {side} knee {amount} more{role}", "straighten your {side} knee {amount}{role}"),),
    "wrist": (("bend your {side} wrist {amount} more", "lengthen through your {side} wrist, {amount}"),),
    "ankle": (("flex your {side} foot {amount} more", "point your {side} foot {amount} more"),),
}
_GLITCH = 0.5
"""Seconds for which a pose model may well have a limb in the wrong place."""
_PLURALS = {"arm": "arms", "leg": "legs", "elbow": "elbows", "knee": "knees", "wrist": "wrists", "foot": "feet"}


@dataclass(frozen=True, eq=False)
class Evidence:
    routine: Routine
    teacher: Track
    timeline: Timeline
    corrections: Array
    weights: Array
    following: Array
    settings: Settings
    doubt: Array
    leniency: Array
    """`(frames,)`."""
    one_camera: bool = False


@dataclass(frozen=True)
class _Note:
    cost: float
    """In frames of full marks, roughly."""
    move: Move
    frames: tuple[int, int]
    words: str
    joint: int = -1
    degrees: float = 0.0
    both: bool = False
    throughout: bool = False


def advise(evidence: Evidence, moves: tuple[MoveScore, ...], size: float, smoothness: float) -> tuple[Correction, ...]:
    """Most useful first."""
    line, passages = evidence.timeline, evidence.routine.passages()
    weights = evidence.weights / np.maximum(evidence.weights.sum(1, keepdims=True), 1e-9)
    costs = np.nan_to_num(np.sqrt(weights) * joint_losses(line.errors, evidence.leniency[:, None]))
    costs *= (evidence.following > 0.3)[:, None]
    spans = [slice(*np.searchsorted(line.times, (move.start, move.end + 1e-6))) for move in passages]
    totals = np.array([costs[span].sum(0) for span in spans])
    notes = list(_quality_notes(evidence, size, smoothness))
    # Putting a fault into words is the slow part, so only the worst few get that far.
    for place in np.argsort(-totals, axis=None)[: 5 * _MOST].tolist():
        index, joint = divmod(place, len(JUDGED))
        own = [note for note in notes if note.joint == joint]
        if totals[index, joint] <= 0.05 * totals.max():
            break
        if len(own) < 3 and not any(note.throughout for note in own):
            note = _joint_note(evidence, passages[index], spans[index], joint, costs)
            notes += [note] if note else []
    for move, span, result in zip(passages, spans, moves):
        notes += _move_notes(evidence, move, span, result)
    chosen: list[_Note] = []
    for note in sorted(notes, key=lambda note: -note.cost):
        same = [
            i
            for i, other in enumerate(chosen)
            if other.words == note.words and note.joint in (other.joint, _twin(other))
        ]
        if not same:
            chosen.append(note)
        elif (first := chosen[same[0]]).joint != note.joint:
            together = note.throughout if first.throughout else first.move is note.move
            if together and note.degrees > 0.6 * first.degrees:
                chosen[same[0]] = replace(first, both=True)
            elif len(same) == 1 and not first.both:
                chosen.append(note)
    return tuple(_sentence(evidence.routine, note) for note in chosen[:_MOST] if note.cost > 0.05 * chosen[0].cost)


def praise(moves: tuple[MoveScore, ...], errors: Array) -> str | None:
    best = max(moves, key=lambda move: move.total or 0)
    if (best.total or 0) < 40:
        return None
    close = []
    for limb, parts in (("arms", ("shoulder", "elbow")), ("legs", ("hip", "knee"))):
        worst = np.fmax.reduce(errors[:, np.isin(PARTS, parts)], 1)
        if np.isfinite(worst).mean() > 0.5 and np.nanquantile(worst, 0.98) < 15:
            close.append(limb)
    also = f", and your {' and '.join(close)} kept close to the teacher's" if close else ""
    return f"{best.name} went best{also}"


def drill(routine: Routine, moves: tuple[MoveScore, ...]) -> str | None:
    graded = [(move.total, move) for move in moves if move.total is not None and move.total < 97]
    if not graded:
        return None
    _, worst = min(graded, key=lambda pair: pair[0])
    return f"{worst.name}, {_when(routine, worst.start, worst.end)}"


def _twin(note: _Note) -> int:
    return -1 if note.joint < 0 else int(joints.OPPOSITE[note.joint])


def _joint_note(evidence: Evidence, move: Move, span: slice, joint: int, costs: Array) -> _Note | None:
    errors = np.nan_to_num(evidence.timeline.errors[span, joint]) * (costs[span, joint] > 0)
    runs = series.runs(
        errors > np.maximum(0.55 * np.quantile(errors, 0.9), 2 * joints.FREE[joint] * evidence.leniency[span])
    )
    if not len(runs):
        return None
    start, stop = span.start + max(runs, key=lambda run: costs[span, joint][run[0] : run[1]].sum())
    if stop - start < min((_GLITCH if evidence.one_camera else _SHORTEST) * RATE, len(errors)):
        return None
    part, teacher, side = PARTS[joint], evidence.teacher[start:stop], int(JUDGED[joint].startswith("right"))
    numbers = _spoken(teacher, evidence.corrections[start:stop, joint], joint)
    usual = np.nan_to_num(series.average(numbers))[: len(_WORDS[part])]
    usual *= [bool(words) for words, _ in _WORDS[part]]
    which = int(np.abs(usual).argmax())
    # The amount is that at the height of the fault, not on the way into it.
    degrees = float(np.quantile(np.nan_to_num(np.abs(numbers[:, which])), 0.7))
    if JUDGED[joint] in evidence.settings.limits:
        # Rounding up would ask for more than the limit.
        degrees -= degrees % 5
    # A pose model's mistakes come and go, so the longer a fault lasts the less of it can be one of them.
    lasting = np.sqrt(max(np.ptp(runs, axis=1).sum() / RATE / _GLITCH, 1)) if evidence.one_camera else 1
    if abs(usual[which]) < max(1.5 * joints.FREE[joint], 2.5 * evidence.doubt[joint] / lasting):
        return None
    everywhere = series.spread(len(costs), 100)
    elsewhere = _spoken(evidence.teacher[everywhere], evidence.corrections[everywhere, joint], joint)[:, which]
    throughout = (elsewhere / usual[which] > 0.5).sum() > 0.8 * np.isfinite(elsewhere).sum() > 40
    turning = series.average(length(series.rate_of_change(teacher.directions[:, 0], RATE))) > 3 and not throughout
    stands = supporting(teacher).mean(0) * (not throughout)
    words = _WORDS[part][which][int(usual[which] < 0)].replace("{spot}", "spot the turn: " if turning else "")
    words = words.replace("{role}", ", on your supporting leg" if stands[side] - stands[1 - side] > 0.6 else "")
    cost = costs[slice(None) if throughout else span, joint].sum()
    return _Note(float(cost), move, (start, stop), words, joint, degrees, throughout=bool(throughout))


def _spoken(teacher: Track, corrections: Array, joint: int) -> Array:
    """Corrections along the directions that `_WORDS` name."""
    part, side, numbers = PARTS[joint], int(JUDGED[joint].startswith("right")), corrections.copy()
    if part in ("shoulder", "hip"):
        # Higher means further from hanging, which for a low limb is mostly sideways.
        midway = unit(teacher.posture[:, joint] - np.radians(numbers[:, :3]) / 2)
        upward = reject(Z, midway)
        upward = unit(upward) * smoothstep(length(upward), 0.05, 0.15)[:, None]
        # Nobody lifts the leg they stand on.
        stands = supporting(teacher).mean(0)
        upward *= part == "shoulder" or stands[side] < 0.9 or stands[1 - side] > 0.5
        numbers[:, :3], lift = reject(numbers[:, :3], upward), dot(numbers[:, :3], upward)
        numbers[:, 0] *= -1 if side else 1
        numbers[:, 2] = lift
    return numbers


def _quality_notes(evidence: Evidence, size: float, smoothness: float) -> Iterator[_Note]:
    frames, whole = float((evidence.following > 0.3).sum()), Move("", 0, 0)
    for shortfall, words in (
        (0.8 - size, f"dance bigger; your movements are about {round(size, 1):.0%} of the teacher's"),
        (0.7 - smoothness, "let each movement flow into the next"),
    ):
        if shortfall > 0:
            yield _Note(frames * (0.03 + 0.5 * shortfall), whole, (0, 0), words, throughout=True)


def _move_notes(evidence: Evidence, move: Move, span: slice, result: MoveScore) -> Iterator[_Note]:
    missed = np.nan_to_num(evidence.timeline.scores[span], nan=100) < 5
    missed &= evidence.following[span] < 0.3
    if missed.sum() >= max(RATE / 2, 0.25 * len(missed)):
        start, stop = span.start + max(series.runs(missed), key=lambda run: run[1] - run[0])
        yield _Note(
            float(missed.sum()), move, (start, stop), "this was not danced as shown; watch it again and join in"
        )
    elif result.late_ms is not None and abs(result.late_ms) > 100 * evidence.settings.leniency * move.tolerance:
        counts = f" ({abs(result.late_counts):.1f} counts)" if result.late_counts else ""
        way = "late; start it sooner" if result.late_ms > 0 else "early; take your time"
        cost = 0.3 * len(missed) * (1 - (result.timing or 0) / 100)
        yield _Note(
            cost, move, (span.start, span.stop), f"you are {round(abs(result.late_ms), -1):.0f} ms{counts} {way}"
        )


def _sentence(routine: Routine, note: _Note) -> Correction:
    words = note.words.replace("{amount}", f"about {5 * max(1, round(note.degrees / 5))} degrees")
    if note.both:
        for one, two in _PLURALS.items():
            words = words.replace(f"your {{side}} {one}", f"both {two}")
    words = words.replace("{side}", next((side for side in sk.SIDES if JUDGED[note.joint].startswith(side)), ""))
    start, end = float(note.frames[0] / RATE), float(max(note.frames[1] - 1, 0) / RATE)
    where = "Throughout" if note.throughout else f"{note.move.name}, {_when(routine, start, end)}"
    return Correction(where, words, start, end, None if note.joint < 0 else note.joint)


def _when(routine: Routine, start: float, end: float) -> str:
    if routine.tempo is None:
        return f"{start:.1f}-{end:.1f} s"
    beat = routine.counts.seconds_at(start)
    margin = min(beat / 4, (end - start) / 2)
    first, last = routine.count_at(start + margin), routine.count_at(end - margin)
    return f"count {first}" if first == last and end - start < 2 * beat else f"counts {first}-{last}"
