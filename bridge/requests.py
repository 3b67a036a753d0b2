"""What a client may ask of the bridge. See docs/bridge.md."""

from typing import Any

from ..core import wire
from ..core.errors import EightcountError
from ..core.formats import routine_file
from ..core.scoring import Settings
from .session import Session

REQUESTS = ("status", "load", "start", "pause", "seek", "nudge", "loop", "speed", "calibrate", "record", "stop")


def carry_out(session: Session, parts: list[bytes], now: float) -> str:
    """Returns the request's name. One that is refused has changed nothing."""
    content, transport = wire.decode(parts[0]), session.transport
    longest = min(session.duration, 1e6)

    def number(key: str, low: float, high: float, default: Any = None) -> float:
        value = content.get(key, default)
        if not (isinstance(value, int | float) and low - 1e-3 <= value <= high + 1e-3):
            raise EightcountError(f"the {key} must be a number from {low:g} to {high:g}")
        return float(min(max(value, low), high))

    match request := content.get("request"):
        case "status" | "stop":
            pass
        case "load":
            if len(parts) != 2:
                raise EightcountError("the bytes of a .routine file must follow as a second part")
            session.load(now, routine_file.unpacked(parts[1]), Settings.of(content), str(content.get("learner", "")))
        case "start":
            position = number("position", 0, longest) if "position" in content else None
            transport.count_in = number("count_in", 0, 60, 0)
            session.start(now, position)
        case "pause":
            transport.pause(now)
        case "seek":
            transport.seek(now, number("position", 0, longest))
        case "nudge":
            session.nudge(now, number("seconds", -1, 1))
        case "loop":
            start = number("start", 0, longest, 0)
            end = number("end", min(start + 0.2, longest), longest, longest)
            transport.set_passage(now, start, end, bool(content.get("repeat", True)))
        case "speed":
            transport.set_speed(now, number("speed", 0.1, 4))
        case "calibrate" if "delay" in content:
            session.delays.sensor = number("delay", 0, 2)
        case "calibrate":
            session.calibrate(now)
        case "record":
            if session.take_path is None:
                raise EightcountError("the bridge has nowhere to record; start it with --record or --takes")
            session.record(now, bool(content.get("on", True)))
        case _:
            raise EightcountError(f"the request must be one of {', '.join(REQUESTS)}")
    return request
