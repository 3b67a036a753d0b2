"""The report: the class, then each learner. It has no script, and loads nothing."""

from collections.abc import Sequence
from pathlib import Path

from ..film import sentence
from ..progress import Progress
from ..routine import Routine
from ..scoring import Score, level
from ..scoring.result import MoveScore
from . import charts
from .markup import Html, tag

_NEEDS_HELP = ("C", "D", "E")
_HEAD = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def page(routine: Routine, learners: Sequence[Progress], unread: Sequence[str]) -> str:
    takes, is_class = sum(len(learner.takes) for learner in learners), len(learners) > 1
    about = [
        f"Revision {routine.revision}",
        *[f"{len(learners)} learners"] * is_class,
        f"{takes} take{'s' * (takes != 1)}",
    ]
    overruled = any(
        take.score.awarded or any(move.overruled for move in take.score.moves)
        for learner in learners
        for take in learner.takes
    )
    body = tag(
        "main",
        tag("header", tag("h1", tag("bdi", routine.name)), tag("p.dim", " · ".join(about))),
        tag("section.unread", tag("h2", "Not scored"), tag("ul", [tag("li", why) for why in unread]))
        if unread
        else None,
        _class(routine, learners) if is_class else None,
        [_learner(learner, number) for number, learner in enumerate(learners)],
        tag("p.dim", "* The teacher's own grade.") if overruled else None,
    )
    style = Html(Path(__file__).with_name("page.css").read_text("utf-8"))
    return _HEAD + tag("title", routine.name) + tag("style", style) + body


def _class(routine: Routine, learners: Sequence[Progress]) -> list[Html]:
    moves, links = (
        routine.passages(),
        [tag("a", tag("bdi", one.learner), href=f"#l{n}") for n, one in enumerate(learners)],
    )
    wanting = []
    for number, move in enumerate(moves):
        last = [(one.moves[number][-1], link) for one, link in zip(learners, links) if one.moves[number]]
        weak = sorted((pair for pair in last if pair[0].grade in _NEEDS_HELP), key=lambda pair: pair[0].total or 0)
        if weak:
            names = [tag("span.who", link, " ", _result(result)) for result, link in weak]
            wanting.append((len(weak), [tag("dt", tag("bdi", move.name)), tag("dd", names)]))
    rows = [
        [link, _result(one.latest.score), *(_result(results[-1]) if results else "" for results in one.moves)]
        for one, link in zip(learners, links)
    ]
    help_list = tag("dl", [entry for _, entry in sorted(wanting, key=lambda pair: -pair[0])])
    return [
        tag(
            "section",
            tag("h2", "Who needs help"),
            help_list if wanting else tag("p", "Every move that was graded has a B or better."),
            id="help",
        ),
        tag(
            "section",
            tag("h2", "Everyone's latest"),
            _table(["Learner", "Total", *(move.name for move in moves)], rows),
        ),
    ]


def _learner(progress: Progress, number: int) -> Html:
    take, score = progress.latest, progress.latest.score
    facts = [take.date.replace("T", " ")[:16], "in mirror image" * score.mirrored]
    facts += [
        f"{name} {value:.0f}" for name, value in (("pose", score.pose), ("timing", score.timing)) if value is not None
    ]
    facts += [
        f"at {score.speed:.0%} speed" * (abs(score.speed - 1) > 0.1),
        f"{score.seen:.0%} seen" * (score.seen < 0.95),
    ]
    comments = [
        tag(
            "li",
            tag("small", f"{other.date[:10] * (other is not take)} {charts.clock(other.start + time)} "),
            tag("bdi", words),
        )
        for other in progress.takes[::-1]
        for time, words in other.comments
    ]
    words = [
        [tag("h3", "From the teacher"), tag("ul.comments", comments)] if comments else None,
        [tag("h3", "Work on"), tag("ol", [tag("li", sentence(line)) for line in score.advice])]
        if score.advice
        else None,
        [tag("h3", "Well done"), tag("p", score.praise)] if score.praise else None,
        [tag("h3", "Drill next"), tag("p", score.drill)] if score.drill else None,
    ]
    rows = [
        [tag("bdi", move.name), _result(move), _whole(move.pose), _whole(move.timing), move.lateness]
        for move in score.moves
    ]
    return tag(
        "section.learner",
        tag("h2", tag("bdi", progress.learner), _result(score)),
        tag("p.dim", sentence(" · ".join(filter(None, facts)))),
        tag("p.note", take.note) if take.note else None,
        charts.timeline(take),
        tag("div.two", charts.body_map(take), tag("div", words)),
        tag("h3", "Moves"),
        _table(["Move", "Total", "Pose", "Timing", ""], rows),
        _progress(progress) if len(progress.takes) > 1 else None,
        id=f"l{number}",
    )


def _progress(progress: Progress) -> list[Html | None]:
    rows = [
        [
            tag("bdi", move.name),
            len(results),
            _result(results[0]),
            _result(results[-1]),
            f"{round((results[-1].total or 0) - (results[0].total or 0)):+}",
        ]
        for move, results in zip(progress.routine.passages(), progress.moves)
        if results
    ]
    standing = level([take.score for take in progress.runs])
    return [
        tag("h3", "Progress"),
        tag("p", f"Level: {standing}") if standing else None,
        charts.totals(progress.runs),
        _table(["Move", "Takes", "First", "Latest", "Change"], rows),
    ]


def _table(head: Sequence[str], rows: Sequence[list]) -> Html:
    body = [tag("tr", tag("th", row[0], scope="row"), [tag("td", cell) for cell in row[1:]]) for row in rows]
    heading = tag("tr", [tag("th", tag("bdi", name), scope="col") for name in head])
    return tag("div.scroll", tag("table", tag("thead", heading), tag("tbody", body)), tabindex=0)


def _result(result: Score | MoveScore) -> Html:
    overruled = result.awarded if isinstance(result, Score) else result.overruled
    return tag(f"span.grade.{result.grade}", _whole(result.total), " ", tag("b", result.grade, "*" * bool(overruled)))


def _whole(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else f"{value:.0f}"
