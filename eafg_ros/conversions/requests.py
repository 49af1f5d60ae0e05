"""The requests and replies of `CheckFeasibility`, `PlanSubgoal` and `ExecutePlan`."""

from dataclasses import replace
from enum import IntEnum

from eafg_core.causes import Cause
from eafg_core.domain.bundled import PREDICATES
from eafg_core.errors import InputError
from eafg_core.evidence.layout import layout_of
from eafg_core.executive.options import Options
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.perception.annotation import annotate, worth_naming
from eafg_core.ports import Execution, Known, PlanRequest
from eafg_core.reasoning.port import Layout, Picture
from eafg_core.world.map import Map
from eafg_core.world.plans import Plan, Unsolved
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions import plans, reasoning
from eafg_ros.conversions.knowledge import check_state, decode_knowledge, encode_coverage, encode_knowledge
from eafg_ros.conversions.message_builder import Fields, Message
from eafg_ros.conversions.world import encode_belief


class Code(IntEnum):
    """The values of `error_code`. A name has one value in all the interfaces that have it."""

    NONE = 0
    BAD_INPUT = 1
    BUSY = 2
    CANCELLED = 3
    MODEL_FAILED = 4
    DEVICE_FAILED = 5
    NODE_FAILED = 6
    INTERNAL_ERROR = 7
    TASK_FAILED = 100
    HALTED = 101
    INCONCLUSIVE = 102
    UNMET_PRECONDITION = 200
    OUT_OF_REACH = 201
    BLOCKED = 202
    OUT_OF_BUDGET = 203
    NOTHING_TO_REVEAL = 204
    SLIPPED = 300
    STALLED = 301


CAUSES: dict[int, Cause] = {
    Code[cause.value.upper()]: cause
    for cause in (Cause.PRECONDITION, Cause.OUT_OF_REACH, Cause.BLOCKED, Cause.OUT_OF_BUDGET, Cause.NOTHING_TO_REVEAL)
}
"""The codes of `PlanSubgoal` that are answers, and no failure of the server."""


def encode_gate_request(request: GateRequest) -> Fields:
    return {
        "situation": reasoning.encode_situation(request.situation),
        "knowledge": encode_knowledge(request.map, request.belief, request.coverage),
        "predicates": reasoning.encode_predicates(request.predicates),
    }


def decode_gate_request(m: Message, robot: RobotDescription, own_map: Map | None = None) -> GateRequest:
    """With the blanks filled in as `CheckFeasibility` says."""
    given = reasoning.decode_situation(m.situation)
    if not given.goal.strip():
        raise InputError("situation.goal is empty")
    known = decode_knowledge(m.knowledge, robot, own_map)
    predicates, world = reasoning.decode_predicates(m.predicates) or PREDICATES, known.belief.world
    named = ((frame, worth_naming(known.map, frame, found.boxes)) for frame, found in known.looks)
    pictures = given.pictures or tuple(
        Picture("now", annotate(frame, boxes), tuple(sorted({box.name for box in boxes}))) for frame, boxes in named
    )
    situation = replace(
        given,
        layout=layout_of(known.map) if given.layout == Layout() else given.layout,
        predicates=given.predicates or tuple(each for each in predicates if each.evidence),
        pictures=pictures,
        round=given.round or 1,
        rounds=given.rounds or Options().rounds,
        # The paper's gate goes by the pictures alone.
        objects=given.objects or (tuple(sorted(world.items)) if given.requirements else ()),
        holding=given.holding or (world.held.name if world.held else ""),
    )
    return GateRequest(situation, known.map, known.belief, known.coverage, predicates)


def encode_gate_response(decision: Decision) -> Fields:
    exchanges = reasoning.encode_exchanges(decision.exchanges)
    return {"decision": reasoning.encode_decision(decision), "exchanges": exchanges}


def decode_gate_response(m: Message) -> Decision:
    """For a response with no error."""
    return reasoning.decode_decision(m.decision, m.exchanges)


def encode_plan_goal(request: PlanRequest) -> Fields:
    knowledge = encode_knowledge(request.map, request.belief, request.coverage)
    return {"query": plans.encode_query(request), "knowledge": knowledge}


def decode_plan_goal(m: Message, robot: RobotDescription, own_map: Map | None = None) -> PlanRequest:
    known = decode_knowledge(m.knowledge, robot, own_map)
    check_state(known.belief.robot, robot)
    driven = {name: known.belief.robot.joints[name] for name in robot.driven}
    belief = replace(known.belief, robot=replace(known.belief.robot, joints=driven))
    return plans.decode_query(m.query, known.map, belief, known.coverage)


def encode_plan_result(answer: Plan | Unsolved, fused: PlanRequest | None = None) -> Fields:
    """`fused` is the decoded goal, when that had frames."""
    fields: Fields
    if isinstance(answer, Plan):
        fields = {"plan": plans.encode_plan(answer)}
    else:
        code = Code[answer.cause.value.upper()]
        fields = {"error_code": code, "error_msg": answer.message, "blockers": answer.blockers}
    if fused is None:
        return fields
    belief = fused.belief
    for step in answer.steps if isinstance(answer, Plan) else ():
        belief = belief.after(fused.map, step.effect)
    return fields | {"belief": encode_belief(belief), "coverage": encode_coverage(fused.coverage)}


def decode_plan_result(m: Message) -> Plan | Unsolved:
    """For a result with no error, or with one of `CAUSES`."""
    if m.error_code:
        return Unsolved(CAUSES[m.error_code], m.error_msg, tuple(m.blockers))
    return plans.decode_plan(m.plan)


def encode_execution_goal(plan: Plan, known: Known | None) -> Fields:
    knowledge = [encode_knowledge(known.map, known.belief, known.coverage)] if known else []
    return {"plan": plans.encode_plan(plan), "knowledge": knowledge}


def decode_known(m: Message, robot: RobotDescription) -> Known | None:
    """Of an `ExecutePlan` goal."""
    known = decode_knowledge(m.knowledge[0], robot, None) if m.knowledge else None
    return Known(known.map, known.belief, known.coverage) if known else None


def encode_execution_result(execution: Execution) -> Fields:
    fields: Fields = {"execution": plans.encode_execution(execution)}
    if setback := execution.setback:
        code = Code.__members__.get(setback.reason.upper(), Code.STALLED)
        fields |= {"error_code": code, "error_msg": f"{setback.action} {setback.reason}"}
    return fields


def decode_execution_result(m: Message) -> Execution:
    """For a result with no error, or with that of a setback."""
    return plans.decode_execution(m.execution)
