"""The requests and replies of `CheckFeasibility`, `PlanSubgoal` and `ExecutePlan`."""

from enum import IntEnum

from eafg_core.causes import Cause
from eafg_core.execution.setbacks import account_of
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.ports import Execution, Known, PlanRequest
from eafg_core.world.plans import Plan, Unsolved
from eafg_ros.conversions.message_builder import Fields, Message
from eafg_ros.conversions.messages import EXCHANGES, decode, decode_fields, encode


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
    DOES_NOT_FIT = 205
    SLIPPED = 300
    STALLED = 301


CAUSES: dict[int, Cause] = {
    Code[cause.value.upper()]: cause
    for cause in (
        Cause.PRECONDITION,
        Cause.OUT_OF_REACH,
        Cause.BLOCKED,
        Cause.OUT_OF_BUDGET,
        Cause.NOTHING_TO_REVEAL,
        Cause.DOES_NOT_FIT,
    )
}
"""The codes of `PlanSubgoal` that are answers, and no failure of the server."""


def encode_gate_request(request: GateRequest) -> Fields:
    return encode(request) | {"knowledge": encode(Known(request.map, request.belief, request.coverage))}


def encode_gate_response(decision: Decision) -> Fields:
    return {"decision": encode(decision), "exchanges": encode(decision.exchanges, EXCHANGES)}


def decode_gate_response(m: Message) -> Decision:
    """For a response with no error."""
    return decode_fields(Decision, m.decision, exchanges=decode(EXCHANGES, m.exchanges))


def encode_plan_goal(request: PlanRequest) -> Fields:
    return {"query": encode(request), "knowledge": encode(Known(request.map, request.belief, request.coverage))}


def encode_plan_result(answer: Plan | Unsolved, fused: PlanRequest | None = None) -> Fields:
    """`fused` is the decoded goal, when that had frames."""
    fields: Fields
    if isinstance(answer, Plan):
        fields = {"plan": encode(answer)}
    else:
        code = Code[answer.code.value.upper()]
        fields = {
            "error_code": code,
            "cause": answer.cause.value,
            "error_msg": answer.message,
            "blockers": answer.blockers,
            "lasting": answer.lasting,
        }
    if fused is None:
        return fields
    belief = fused.belief
    for step in answer.steps if isinstance(answer, Plan) else ():
        belief = belief.after(fused.map, step.effect)
    return fields | {"belief": encode(belief), "coverage": encode(fused.coverage)}


def decode_plan_result(m: Message) -> Plan | Unsolved:
    """For a result with no error, or with one of `CAUSES`."""
    if m.error_code:
        code = CAUSES[m.error_code]
        cause = Cause(m.cause) if m.cause in set(Cause) else code
        return Unsolved(cause, m.error_msg, tuple(m.blockers), None if cause is code else code, m.lasting)
    return decode(Plan, m.plan)


def encode_execution_goal(plan: Plan, known: Known | None) -> Fields:
    return {"plan": encode(plan), "knowledge": encode(known, Known | None)}


def encode_execution_result(execution: Execution) -> Fields:
    fields: Fields = {"execution": encode(execution)}
    if setback := execution.setback:
        code = Code.__members__.get(setback.reason.upper(), Code.STALLED)
        fields |= {"error_code": code, "error_msg": account_of(setback)}
    return fields
