"""A failed step in plain words, from what the robot measured."""

import math
from collections.abc import Mapping

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import deed, length
from eafg_core.world.plans import Grip, Setback, Step
from eafg_core.world.state import RobotState

_UNMEASURED = {
    Cause.SLIPPED: "the hand lost its hold",
    Cause.STALLED: "the motion stopped short",
    Cause.BLOCKED: "the arm's own planner found the way blocked",
    Cause.OUT_OF_REACH: "the arm's own planner found a joint past its limit",
    Cause.DISPLACED: "the base stopped a little off its mark",
}


def account_of(setback: Setback, times: int = 1) -> str:
    """A clause: `the fingers closed on nothing in trying to pick up mug`. It tells of the last of several times."""
    what = setback.measured or _UNMEASURED.get(setback.reason, setback.reason)
    tries = f"the last of {times} tries" if times > 1 else "a try"
    return f"{what} in {tries} to {deed(setback.action)}"


def of_grip(grip: Grip, state: RobotState, *, empty: bool) -> str:
    if grip.expected is not None and empty:
        return "the fingers closed on nothing"
    wanted = grip.width if grip.expected is None else grip.expected
    return f"the fingers stopped at {length(state.width)} and not at {length(wanted)}"


def of_motion(step: Step, errors: Mapping[str, tuple[float, str]], *, begun: bool) -> str:
    """`errors` has for each part its distance from the waypoint, in tolerances and in words."""
    if unread := [part for part, (error, _) in errors.items() if not math.isfinite(error)]:
        return f"{unread[0]} gave no position"
    part = max(errors, key=lambda part: errors[part][0])
    if not begun:
        return f"{part} stood {errors[part][1]} from where the motion begins"
    if step.effect.joint:
        return f"{step.effect.joint[0]} did not give way"
    return f"{part} stopped {errors[part][1]} short"
