"""MoveIt's error codes as setbacks and controller results. Its replies are terse, so its log gives the detail."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from eafg_core.causes import Cause
from eafg_core.errors import DeviceError
from eafg_ros.moveit.protocol import OURS

SUCCESS = 1

_SEARCHES = {
    99999: (Cause.BLOCKED, "MoveIt found no way around"),
    -1: (Cause.BLOCKED, "MoveIt found no way around"),
    -2: (Cause.BLOCKED, "MoveIt's own way around collides too"),
    -3: (Cause.BLOCKED, "MoveIt's scene changed while it planned"),
    -6: (Cause.BLOCKED, "MoveIt found no way around in time"),
    -10: (Cause.BLOCKED, "the arm starts too close to an obstacle"),
    -12: (Cause.BLOCKED, "the motion ends too close to an obstacle"),
    -27: (Cause.BLOCKED, "the motion ends too close to an obstacle"),
    -26: (Cause.OUT_OF_REACH, "the arm starts outside MoveIt's joint limits"),
    -16: (Cause.OUT_OF_REACH, "the motion ends outside MoveIt's joint limits"),
}
_RESULTS = {
    "INVALID_GOAL": -1,
    "INVALID_JOINTS": -2,
    "OLD_HEADER_TIMESTAMP": -3,
    "PATH_TOLERANCE_VIOLATED": -4,
    "GOAL_TOLERANCE_VIOLATED": -5,
}
_LINE = re.compile(r"\[(WARN|ERROR|FATAL)\] (.*)")
_CONTACT = re.compile(r"contact between '(.*?)' \(type .*?\) and '(.*?)' \(type")
_NEVER_SENT = ("Goal was rejected", "Unable to identify any set of controllers", "No controller handle")
_NOT_CONNECTED = "not connected to action server"


class Refusal(NamedTuple):
    reason: Cause
    why: str


class Result(NamedTuple):
    """As a `FollowJointTrajectory` action reports it."""

    error_code: int = 0
    error_string: str = ""


def refusal_of(code: int, log: Sequence[str]) -> Refusal:
    """For a search that failed. A code that no other motion would mend is a `DeviceError`."""
    if code not in _SEARCHES:
        raise DeviceError(f"MoveIt cannot plan (error code {code}): {complaint(log)}")
    return Refusal(*_SEARCHES[code])


def result_of(status: str, log: Sequence[str]) -> Result:
    """For an execution. Success is only the controller's word: the executor measures the joints."""
    if status == "SUCCEEDED":
        return Result()
    said = complaint(log)
    if is_unconnected(log) or any(words in line for line in log for words in _NEVER_SENT):
        return Result(_RESULTS["INVALID_GOAL"], said)
    named = (code for name, code in _RESULTS.items() if any(f"error {name}" in line for line in log))
    return Result(next(named, _RESULTS["GOAL_TOLERANCE_VIOLATED"]), f"{status}: {said}")


def is_unconnected(log: Sequence[str]) -> bool:
    """Whether MoveIt has yet to discover the controller, and sent nothing."""
    return any(_NOT_CONNECTED in line for line in log)


def collision_in(log: Sequence[str]) -> str:
    for found in filter(None, map(_CONTACT.search, reversed(log))):
        return f"{found[1].removeprefix(OURS)} would collide with {found[2].removeprefix(OURS)}"
    return "the path would collide"


def complaint(log: Sequence[str]) -> str:
    """The gravest of what MoveIt logged, each thing once."""
    lines = [(found[1], found[2].strip()) for found in map(_LINE.match, log) if found]
    grave = [text for level, text in lines if level != "WARN"] or [text for _, text in lines]
    plain = [line.strip() for line in log if line.strip() and not line.startswith("[")]
    return " ".join(list(dict.fromkeys(grave or plain))[-3:]) or "it gave no reason"
