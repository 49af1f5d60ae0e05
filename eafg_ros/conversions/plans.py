"""Plans, what they are asked for, and how they went."""

from collections.abc import Sequence

import numpy as np

from eafg_core.causes import Cause
from eafg_core.errors import InputError, unknown
from eafg_core.perception.coverage import Coverage
from eafg_core.ports import Execution, PlanRequest
from eafg_core.world.belief import Belief
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.plans import (
    Capture,
    Command,
    Drive,
    Effect,
    Follow,
    Grip,
    Plan,
    Setback,
    Step,
    Trajectory,
    Unsolved,
)
from eafg_core.world.transforms import Array
from eafg_ros.conversions.basics import decode_literal, decode_seconds, encode_seconds, finite, maybe, optional
from eafg_ros.conversions.message_builder import Fields, Message
from eafg_ros.conversions.world import (
    decode_hold,
    decode_item,
    decode_robot_state,
    encode_base,
    encode_hold,
    encode_item,
    encode_positions,
    encode_robot_state,
)


def encode_plan(plan: Plan) -> Fields:
    steps = [
        {"action": step.action, **_encode_command(step.command), "effect": _encode_effect(step.effect)}
        for step in plan.steps
    ]
    return {"steps": steps, "complete": plan.complete}


def decode_plan(m: Message) -> Plan:
    steps = []
    for number, step in enumerate(m.steps):
        try:
            steps.append(Step(_decode_action(step), _decode_command(step), _decode_effect(step.effect)))
        except InputError as error:
            raise InputError(f"step {number} of the plan: {error}") from error
    return Plan(tuple(steps), m.complete)


def encode_trajectory(trajectory: Trajectory) -> Fields:
    """Its joints, without the base."""
    points = zip(trajectory.positions, trajectory.times.tolist(), strict=True)
    return {
        "joint_names": trajectory.joints,
        "points": [{"positions": row, "time_from_start": encode_seconds(time)} for row, time in points],
    }


def decode_trajectory(m: Message, base: Array | None = None) -> Trajectory:
    names = tuple(m.joint_names)
    if not m.points or any(len(point.positions) != len(names) for point in m.points):
        raise InputError("a trajectory needs at least one point, and in each a position for every joint")
    if base is not None and len(base) != len(m.points):
        raise InputError(f"a trajectory has {len(m.points)} points and {len(base)} poses of the base")
    times = np.array([decode_seconds(point.time_from_start) for point in m.points])
    if times[0] < 0 or (np.diff(times) < 0).any():
        raise InputError("a trajectory's times run backwards")
    return Trajectory(names, finite([point.positions for point in m.points], "a trajectory"), times, base)


def encode_unsolved(unsolved: Unsolved) -> Fields:
    return {"cause": unsolved.cause.value, "message": unsolved.message, "blockers": unsolved.blockers}


def decode_unsolved(m: Message) -> Unsolved:
    return Unsolved(Cause(m.cause), m.message, tuple(m.blockers))


def encode_query(request: PlanRequest) -> Fields:
    return {
        "subgoal": request.subgoal,
        "seed": request.seed,
        "attempt": request.attempt,
        "setbacks": [_encode_setback(setback) for setback in request.setbacks],
        "evidence": request.evidence,
        "sought": request.sought,
    }


def decode_query(m: Message, world_map: Map, belief: Belief, coverage: Coverage) -> PlanRequest:
    subgoal, setbacks = Literal.parse(m.subgoal), tuple(map(_decode_setback, m.setbacks))
    return PlanRequest(world_map, belief, coverage, subgoal, m.seed, m.attempt, setbacks, m.evidence, tuple(m.sought))


def encode_execution(execution: Execution) -> Fields:
    return {
        "done": execution.done,
        "state": encode_robot_state(execution.state),
        "setback": maybe(_encode_setback, execution.setback),
        "seconds": execution.seconds,
    }


def decode_execution(m: Message) -> Execution:
    return Execution(m.done, decode_robot_state(m.state), optional(_decode_setback, m.setback), m.seconds)


def _encode_setback(setback: Setback) -> Fields:
    return {"action": setback.action, "reason": setback.reason}


def _decode_setback(m: Message) -> Setback:
    return Setback(decode_literal(m.action), Cause(m.reason))


def _decode_action(step: Message) -> Literal:
    return decode_literal(step.action) if step.action else Literal(step.command, ())


def _encode_command(command: Command) -> Fields:
    match command:
        case Follow(trajectory=trajectory):
            return {
                "command": "follow",
                "trajectory": encode_trajectory(trajectory),
                "constrained": command.constrained,
                "base": [] if trajectory.base is None else list(map(encode_base, trajectory.base.tolist())),
            }
        case Drive():
            return {"command": "drive", "base": list(map(encode_base, command.path.tolist()))}
        case Grip():
            return {"command": "grip", "width": command.width, "expected_width": maybe(float, command.expected)}
        case Capture():
            return {"command": "capture", "assumed": [encode_item(item) for item in command.assumed]}


def _decode_command(m: Message) -> Command:
    match m.command:
        case "follow":
            return Follow(decode_trajectory(m.trajectory, _decode_path(m.base) if m.base else None), m.constrained)
        case "drive":
            return Drive(_decode_path(m.base))
        case "grip":
            width, *expected = finite([m.width, *m.expected_width], "a grip").tolist()
            return Grip(width, optional(float, expected))
        case "capture":
            return Capture(tuple(map(decode_item, m.assumed)))
    raise unknown("command", m.command, ("follow", "drive", "grip", "capture"))


def _decode_path(poses: Sequence[Message]) -> Array:
    if not poses:
        raise InputError("a drive needs at least one pose of the base")
    return finite([(pose.x, pose.y, pose.heading) for pose in poses], "the base's path")


def _encode_effect(effect: Effect) -> Fields:
    return {
        "takes": maybe(encode_hold, effect.takes),
        "puts": maybe(encode_item, effect.puts),
        "joint": encode_positions(dict([effect.joint] if effect.joint else [])),
        "marks": effect.marks,
    }


def _decode_effect(m: Message) -> Effect:
    joint = optional(lambda each: (each.name, each.position), m.joint)
    marks = tuple(map(decode_literal, m.marks))
    return Effect(optional(decode_hold, m.takes), optional(decode_item, m.puts), joint, marks)
