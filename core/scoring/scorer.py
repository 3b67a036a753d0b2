"""Scoring a whole take."""

from dataclasses import replace

import numpy as np

from .. import series
from ..motion import Motion
from ..routine import Move, Routine
from ..vec import Array, length
from . import advice, depth, faults, joints, points, quality, sensor
from .align import align
from .allowances import allow
from .joints import JUDGED
from .result import Correction, MoveScore, Score, Timeline, rounded
from .room import room_turn
from .settings import Settings
from .standard import Standard, standard_of
from .track import RATE, STEADYING, Track, build_of, track_of

LEAST_SEEN = 0.35
"""The share of a move that must be seen for it to be graded."""
_DEFAULTS = Settings()


def score(routine: Routine | Motion, take: Motion, settings: Settings = _DEFAULTS) -> Score:
    if isinstance(routine, Motion):
        routine = Routine("Routine", routine)
    teacher, whole_take = track_of(routine.motion), track_of(take)
    sides = False if routine.sides_matter else settings.mirrored
    # Where all that moves is a limb that is not judged, or never seen, the rest is a held pose too.
    shows = np.isfinite(whole_take.without(settings.excluded).directions[..., :1]).any(0)
    is_held = points.held(np.where(shows | shows[joints.OPPOSITE], teacher.directions, np.nan)) > 0.5
    alignment = align(teacher, whole_take, settings.excluded, sides, settings.clock, is_held)
    if alignment.mirrored:
        teacher = teacher.mirrored()
    standard = standard_of(routine, teacher, alignment.mirrored, settings.excluded)
    danced = np.isfinite(alignment.frames)
    learner = whole_take.at(matching := np.nan_to_num(series.fill(alignment.frames)))
    judged = danced & standard.scored
    learner = replace(learner, directions=np.where(judged[:, None, None], learner.directions, np.nan))
    turn = room_turn(teacher, learner.without(settings.excluded))
    doubt = np.hypot(sensor.doubt_of(routine.motion, teacher), sensor.doubt_of(take, whole_take))
    teacher, learner = allow(teacher, learner.turned(turn), settings)

    taught = depth.doubts_of(routine.motion, np.arange(len(teacher)), alignment.mirrored)
    unsure = depth.doubts_of(take, matching)
    unsure = None if unsure is None else unsure @ turn.T
    compared = depth.excuse(teacher, learner, taught, unsure)
    corrections = sensor.beyond_doubt(_corrections(*compared, build_of(routine.motion), build_of(take)), doubt)
    errors = np.where(standard.weights > 0, length(corrections), np.nan)
    leniency = settings.leniency * standard.tolerance
    pose = points.pose_share(errors, standard.weights, leniency[:, None])
    able = learner.without(settings.excluded)
    held = points.held(np.where(danced[:, None, None], teacher.directions + 0 * able.directions, teacher.directions))
    late = (1 - held) * (alignment.frames - alignment.expected) / RATE
    timing = points.timing_share(late, leniency)
    moves_shown, moves_made = (_velocity(t.directions[:, points.MOVEMENT], STEADYING) for t in (teacher, able))
    terms = points.movement_terms(depth.showing(moves_shown, taught, unsure), moves_made)
    following = points.following_throughout(terms, judged, held)
    travel = points.travel_share(_velocity(teacher.places, 0.4), _velocity(learner.places, 0.4))
    scores = np.where(
        standard.scored & ~danced, 0, following * points.instant_share(pose, timing, travel, standard.activity)
    )
    line = Timeline(
        times=np.arange(len(teacher)) / RATE,
        learner_times=take.times[0] + alignment.frames / RATE,
        due_times=take.times[0] + alignment.expected / RATE,
        scores=100 * scores,
        pose=100 * pose * following,
        timing=100 * timing * following + 0 * pose,
        late=np.where(following > 0.5, late + 0 * pose, np.nan),
        errors=errors,
    )

    asked = (standard.weights > 0) & joints.PRINCIPAL & standard.scored[:, None]
    visible = np.isfinite(errors) & asked
    whole = _sum_up(routine, Move(routine.name, 0, np.inf), line, standard, asked, alignment.speed)
    moves = tuple(_sum_up(routine, move, line, standard, asked, alignment.speed) for move in routine.passages())
    means = {name: rounded(mean) for name, mean in zip(JUDGED, series.average(errors))}
    filmed = taught is not None or unsure is not None
    evidence = advice.Evidence(
        routine, teacher, line, corrections, standard.weights, following * danced, settings, doubt, leniency, filmed
    )
    graded = whole.total is not None
    due = np.nan_to_num(series.fill(alignment.expected)).round().clip(0, len(whole_take) - 1).astype(int)
    shown, steady = quality.limbs(teacher), quality.limbs(whole_take.without(settings.excluded))[due[judged]]
    first = int(danced.argmax())
    size, smoothness = quality.size(shown, quality.limbs(able)), quality.smoothness(shown[judged], steady)
    if held > 0.5:
        size = smoothness = np.nan
    return Score(
        total=whole.total,
        pose=whole.pose,
        timing=whole.timing,
        joints=means,
        lag_s=rounded(take.times[0] + _lag(alignment.frames, alignment.expected, alignment.speed, first, settings), 3),
        speed=round(alignment.speed, 3),
        mirrored=alignment.mirrored,
        seen=round(float(visible.sum() / max(asked.sum(), 1)), 3),
        size=rounded(size, 2),
        smoothness=rounded(smoothness, 2),
        moves=moves,
        corrections=advice.advise(evidence, moves, size, smoothness)
        if graded
        else (Correction("", "Too little of you was seen to grade this take"),),
        praise=advice.praise(moves, errors) if graded else None,
        drill=advice.drill(routine, moves) if graded else None,
        timeline=line,
        turn=turn,
    )


def _corrections(teacher: Track, learner: Track, *builds: Array) -> Array:
    """`(frames, JUDGED, 4)`, a stretch at a time: the readings are a dozen times the size of a track."""
    samples = series.spread(len(teacher), 200)
    bias = faults.skeleton_bias(faults.corrections(teacher[samples], learner[samples]), *builds)

    def stretch(span: slice) -> tuple[Array]:
        readings = faults.corrections(teacher[span], learner[span]) - bias
        return (faults.kindest(faults.steadied(readings, STEADYING * RATE)),)

    return series.in_blocks(len(teacher), stretch, RATE // 2)[0]


def _velocity(values: Array, seconds: float) -> Array:
    return series.rate_of_change(series.smooth_seen(values, seconds * RATE), RATE)


def _lag(frames: Array, expected: Array, speed: float, first: int, settings: Settings) -> float:
    """Seconds into the take at which the routine starts, going by the first stretch that was danced."""
    if settings.clock is not None:
        return settings.clock.delay + series.median(frames - expected) / RATE
    return (expected[first] - first / speed) / RATE


def _sum_up(routine: Routine, move: Move, line: Timeline, standard: Standard, asked: Array, speed: float) -> MoveScore:
    span = slice(*np.searchsorted(line.times, (move.start - 1e-6, move.end + 1e-6)))
    wanted = asked[span] & np.isfinite(line.learner_times[span, None])
    enough = (np.isfinite(line.errors[span]) & wanted).sum() >= LEAST_SEEN * wanted.sum() and not move.freestyle

    def mean(values: Array, weights: Array | float = 1.0) -> float:
        known = np.isfinite(values[span]) * weights
        return float(np.nansum(values[span] * known) / known.sum()) if enough and known.any() else np.nan

    total, late = rounded(mean(line.scores)), mean(line.late, standard.activity[span])
    return MoveScore(
        name=move.name,
        start=round(move.start, 3),
        end=round(move.end, 3),
        total=total,
        pose=rounded(mean(line.pose)),
        timing=rounded(mean(line.timing, standard.activity[span])),
        grade=points.grade(total),
        late_ms=rounded(1000 * late, 0),
        late_counts=rounded(late * speed / routine.counts.seconds_at(move.start + 0.01), 2) if routine.tempo else None,
    )
